// Which processes serve a home. Each writes a file of its own, so two that start at once cannot spoil the record.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** How long a service takes at most to end after SIGTERM, beyond the grace that it gives model calls. */
export const STOP_TIMEOUT_MS = 10_000;

export interface ServiceProcess {
  pid: number;
  /** A pid can be reused after a crash or a reboot. Together with the start time, it identifies one process. */
  started: string | undefined;
  /** Null if the process runs only a worker. */
  url: string | null;
}

export function recordThisProcess(home: string, url: string | null): void {
  const { pid } = process;
  const file = join(folderOf(home), `${pid}.json`);
  mkdirSync(folderOf(home), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, JSON.stringify({ pid, started: startTimeOf(pid), url } satisfies ServiceProcess));
  renameSync(`${file}.new`, file);
  process.on('exit', () => rmSync(file, { force: true }));
}

/** The recorded processes that still run. The records of the others are removed. */
export function serviceProcesses(home: string): ServiceProcess[] {
  const folder = folderOf(home);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.flatMap((name) => {
    const record = readRecord(join(folder, name));
    if (record && isRunning(record)) return [record];
    rmSync(join(folder, name), { force: true });
    return [];
  });
}

export function isRunning({ pid, started }: ServiceProcess): boolean {
  return started !== undefined && startTimeOf(pid) === started;
}

function folderOf(home: string): string {
  return join(home, 'pids');
}

function readRecord(file: string): ServiceProcess | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined; // Its process has just ended, or a power cut left it empty.
  }
}

function startTimeOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
    return spawnSync('ps', ['-o', 'lstart=', '-p', `${pid}`], { env, encoding: 'utf8' }).stdout?.trim() || undefined;
  }
  try {
    // proc(5): after the name in brackets come the state and, 19 fields on, the ticks from boot to the start.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return state === 'Z' ? undefined : `${boot} ${fields[18]}`;
  } catch {
    return undefined;
  }
}
