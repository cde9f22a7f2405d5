// Linux: each command gets its own mount, process and network namespaces from bubblewrap.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import which from 'which';
import type { Limits } from '../protocol/api/config.ts';
import { type Launcher, runCommandScript } from './launch.ts';
import { createMounts } from './mounts.ts';
import type { VisibleFolders } from './visible-folders.ts';

const [INFO_FD, PASSWD_FD, CHANNEL_FD] = [3, 4, 5];
/** On the command's own loopback. Below the ephemeral range, and no well-known server's. */
const PROXY_PORT = 19_433;
/** The kernel counts threads, so its limit is only the backstop for a fork bomb between two measurements. */
const THREADS_PER_PROCESS = 4;

// Node's pipes are sockets, which `> /dev/stdout` cannot open. `cat` turns the output into a real pipe.
const OUTSIDE = `exec "$@" > >(exec cat ${INFO_FD}>&- ${PASSWD_FD}>&- ${CHANNEL_FD}>&- 2>&-)`;

// Opens a port on the command's loopback and hands it to the service, which serves the proxy on it from outside.
const HAND_OVER_PORT = `require('node:net').createServer().listen(${PROXY_PORT}, '127.0.0.1', function () {
  process.send('port', this, () => process.exit());
})`;

export function bubblewrap(bwrap: string, visibleFolders: VisibleFolders, limits: Limits): Launcher {
  const bash = which.sync('bash', { nothrow: true }) ?? '/bin/bash';
  const mountsOf = createMounts(visibleFolders);
  // This shell is process 1 inside. When it ends, the kernel kills every other process there.
  const inside = [
    `[ -z "$NODE_CHANNEL_FD" ] || "$2" -e "$3" || exit`,
    'unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE',
    // The channel to the service, and whatever the service itself inherited.
    `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < 3)) || exec {fd}>&-; done`,
    `{ ulimit -u ${limits.commandProcesses * THREADS_PER_PROCESS}; echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null`,
    runCommandScript(limits),
  ].join('\n');

  return async ({ command, sandboxPaths, proxy, environment }) => {
    const mounts = mountsOf(sandboxPaths);
    const variables = { ...environment(proxy && PROXY_PORT), TMPDIR: mounts.temp };
    const args = [
      ...['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--hostname', 'localhost'],
      ...['--die-with-parent', '--as-pid-1', '--new-session', '--info-fd', `${INFO_FD}`],
      ...mounts.args,
      ...['--ro-bind-data', `${PASSWD_FD}`, '/etc/passwd', '--remount-ro', '/', '--chdir', sandboxPaths.root],
      ...Object.entries(variables).flatMap(([name, value]) => ['--setenv', name, value]),
      ...['--', bash, '--norc', '-c', inside, 'hubo', command, process.execPath, HAND_OVER_PORT],
    ];
    // Detached, so that Ctrl-C at the service's terminal is not mistaken for the command's own failure.
    const child = spawn(bash, ['--norc', '-c', OUTSIDE, 'hubo', bwrap, ...args], {
      cwd: '/',
      env: { PATH: process.env.PATH },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe', proxy ? 'ipc' : 'ignore'],
    });
    await once(child, 'spawn');
    child.once('message', (_, port) => proxy?.listen(port as Server));
    // If bubblewrap fails before it reads this, its own message says why.
    (child.stdio[PASSWD_FD] as Writable).on('error', () => {}).end(passwd(sandboxPaths.home));
    const firstProcess = json(child.stdio[INFO_FD] as Readable).then(
      (info) => (info as { 'child-pid': number })['child-pid'],
      () => undefined,
    );
    return {
      child,
      usage: async () => usageOf(`/proc/${await firstProcess}/root/proc`),
      // Not bubblewrap itself, so that its exit still means that everything inside is dead.
      kill: () =>
        void firstProcess.then((pid) => pid && child.exitCode === null && process.kill(pid, 'SIGKILL')).catch(() => {}),
    };
  };
}

// Java and ssh take the home folder from here, whatever `HOME` says.
function passwd(home: string): string {
  const user = `hubo:x:${process.getuid?.()}:${process.getgid?.()}:Hubo:${home}:/bin/sh`;
  return `${user}\nroot:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\n`;
}

async function usageOf(proc: string): Promise<{ processes: number; memoryBytes: number }> {
  // Until bubblewrap has changed the root, this path leads to the machine's own processes.
  const isInside = (await readFile(`${proc}/1/cmdline`, 'utf8')).includes(HAND_OVER_PORT);
  const pids = isInside ? (await readdir(proc)).filter((name) => /^\d+$/.test(name) && name !== '1') : [];
  let kilobytes = 0;
  for (const pid of pids) {
    const status = await readFile(`${proc}/${pid}/status`, 'utf8').catch(() => '');
    for (const [, size] of status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)) kilobytes += Number(size);
  }
  return { processes: pids.length, memoryBytes: kilobytes * 1024 };
}
