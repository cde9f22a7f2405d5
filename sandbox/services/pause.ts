// Linux: stops the processes of services, so that none can swap a link while Hubo works in their checkout from outside.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pidsOf, type Servers } from '../launch.ts';

/** A process stops only when its system call has ended, and a flush can take seconds. */
const PATIENCE_MS = 30_000;
const KERNEL_LISTS_CHILDREN = existsSync('/proc/thread-self/children');

/**
 * Stops these processes and all below them. Gives the function that lets them go on, or null if they would not all stop.
 * One may wake another until it is stopped itself, so they count as stopped only when two looks show that none has run.
 */
export async function pauseTrees(servers: Servers): Promise<(() => void) | null> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let last: string | null = null; performance.now() < deadline; ) {
    const pids = await pidsOf(servers);
    const marks: (string | null)[] = [];
    // The loop also visits what it adds. Parents go first, since one that is in `vfork` waits for its child.
    for (const pid of pids) {
      const stopped = ifStopped(pid);
      if (stopped) pids.push(...stopped.children);
      else send(pid, 'SIGSTOP');
      marks.push(stopped && `${pid} ${stopped.switches}`);
    }
    const now = marks.includes(null) ? null : marks.join();
    if (now === null) await sleep(1);
    else if (now === last) return () => resume(pids);
    last = now;
  }
  return null;
}

/** Children go first, so that no parent sees one stopped. */
function resume(pids: number[]): void {
  for (const pid of pids.toReversed()) send(pid, 'SIGCONT');
}

/** Null unless each of its threads is stopped or dead. `switches` changes whenever one of them has run. */
function ifStopped(pid: number): { children: number[]; switches: string } | null {
  const found = { children: [] as number[], switches: '' };
  try {
    for (const thread of readdirSync(`/proc/${pid}/task`)) {
      const read = (name: string): string => readFileSync(`/proc/${pid}/task/${thread}/${name}`, 'latin1');
      const status = read('status');
      if (!/^State:\t[TtZ]/m.test(status)) return null;
      found.switches += status.match(/ctxt_switches:\t\d+$/gm);
      if (KERNEL_LISTS_CHILDREN) found.children.push(...(read('children').match(/\d+/g) ?? []).map(Number));
    }
    return KERNEL_LISTS_CHILDREN ? found : { ...found, children: searchForChildren(pid) };
  } catch {
    // It has just ended, and the next look will not have it.
    return null;
  }
}

/** Slower than asking the kernel, which is not always built to answer. */
export function searchForChildren(parent: number): number[] {
  const isChild = (name: string): boolean => {
    try {
      return readFileSync(`/proc/${name}/status`, 'latin1').includes(`\nPPid:\t${parent}\n`);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && isChild(name))
    .map(Number);
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended.
  }
}
