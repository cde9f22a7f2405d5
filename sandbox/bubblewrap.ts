// Linux: each command gets its own mount, process and network namespaces from bubblewrap.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import which from 'which';
import type { Config, Limits } from '../protocol/api/config.ts';
import { addServer, type Launcher, type Loopback, runCommandScript } from './launch.ts';
import { createMounts } from './mounts.ts';
import { openLoopback } from './network/loopback.ts';
import { FIXED_PATHS } from './sandbox.ts';
import { wakeFilter } from './services/wake-filter.ts';
import type { VisibleFolders } from './visible-folders.ts';

const [INFO_FD, PASSWD_FD, CHANNEL_FD, USER_NAMESPACE_FD, NET_NAMESPACE_FD, FILTER_FD] = [3, 4, 5, 6, 7, 8];
/** On the command's own loopback. Below the ephemeral range, and no well-known server's. */
const FIRST_PROXY_PORT = 19_433;
/** The kernel counts threads, so its limit is only the backstop for a fork bomb between two measurements. */
const THREADS_PER_PROCESS = 4;
/** Inside, root is an ordinary user: it has no rights there anyway, and PostgreSQL refuses to run as root. */
const [UID, GID] = process.getuid?.() === 0 ? [1000, 1000] : [process.getuid?.(), process.getgid?.()];

// Node's pipes are sockets, which `> /dev/stdout` cannot open. `cat` turns the output into a real pipe.
const OUTSIDE = `exec "$@" > >(exec cat ${INFO_FD}>&- ${PASSWD_FD}>&- ${CHANNEL_FD}>&- ${FILTER_FD}>&- 2>&-)`;

const JOIN_LOOPBACK = [
  ...['nsenter', '--preserve-credentials'],
  ...[`--user=/proc/self/fd/${USER_NAMESPACE_FD}`, `--net=/proc/self/fd/${NET_NAMESPACE_FD}`],
];

// Opens ports on the command's loopback and hands them to the service, which serves them from outside.
// A machine may have no IPv6.
const HAND_OVER_PORTS = `Promise.all(JSON.parse(process.argv[1]).map(([host, port]) => new Promise((done) => {
  const server = require('node:net').createServer().on('error', done);
  server.listen(port, host, () => process.send(port, server, done));
}))).then(() => process.exit())`;

export function bubblewrap(bwrap: string, visibleFolders: VisibleFolders, config: Config): Launcher {
  const bash = which.sync('bash', { nothrow: true }) ?? '/bin/bash';
  const mountsOf = createMounts(visibleFolders);
  const proxyPortsInUse = new WeakMap<Loopback, Set<number>>();

  /** Each command on a shared loopback has a proxy of its own, because they may not all reach the same hosts. */
  function takeProxyPort(proxy: Server, loopback: Loopback | undefined): number {
    const inUse = (loopback && proxyPortsInUse.get(loopback)) ?? new Set();
    if (loopback) proxyPortsInUse.set(loopback, inUse);
    let port = FIRST_PROXY_PORT;
    while (inUse.has(port) || config.sandbox.localPorts.includes(port)) port += 1;
    inUse.add(port);
    proxy.once('close', () => inUse.delete(port));
    return port;
  }

  const start: Launcher['start'] = async (launch) => {
    const { command, sandboxPaths, proxy, loopback, isService, localPorts, environment } = launch;
    const mounts = mountsOf(sandboxPaths);
    const { root, home } = sandboxPaths.hasFixedPaths ? FIXED_PATHS : sandboxPaths;
    const proxyPort = proxy && takeProxyPort(proxy, loopback);
    const listeners = [
      ...(proxyPort ? [['127.0.0.1', proxyPort]] : []),
      ...localPorts.ports.flatMap((port) => ['127.0.0.1', '::1'].map((host) => [host, port])),
    ];
    const shared = loopback?.namespaces;
    const variables = { ...environment(proxyPort), HOME: home, TMPDIR: mounts.temp };
    const args = [
      ...(shared ? [...JOIN_LOOPBACK, bwrap, '--unshare-all', '--share-net'] : [bwrap, '--unshare-all']),
      ...['--unshare-user', '--uid', `${UID}`, '--gid', `${GID}`, '--cap-drop', 'ALL', '--hostname', 'localhost'],
      ...['--die-with-parent', '--as-pid-1', '--new-session', '--info-fd', `${INFO_FD}`],
      ...(shared ? ['--seccomp', `${FILTER_FD}`] : []),
      ...mounts.args,
      ...['--ro-bind-data', `${PASSWD_FD}`, '/etc/passwd', '--remount-ro', '/', '--chdir', root],
      ...Object.entries(variables).flatMap(([name, value]) => ['--setenv', name, value]),
      ...['--', bash, '--norc', '-c', insideScript(config.limits), 'hubo', command],
      ...[process.execPath, HAND_OVER_PORTS, JSON.stringify(listeners)],
    ];
    const channel = listeners.length ? 'ipc' : 'ignore';
    // Detached, so that Ctrl-C at the service's terminal is not mistaken for the command's own failure.
    const child = spawn(bash, ['--norc', '-c', OUTSIDE, 'hubo', ...args], {
      cwd: '/',
      env: { PATH: process.env.PATH },
      detached: true,
      stdio: [
        'pipe',
        'pipe',
        'pipe',
        'pipe',
        'pipe',
        channel,
        ...(shared ? [shared.user, shared.net, 'pipe' as const] : []),
      ],
    });
    await once(child, 'spawn');
    child.on('message', (port: number, listener: Server) =>
      port === proxyPort ? proxy?.listen(listener) : localPorts.forward(port, listener),
    );
    // If bubblewrap fails before it reads this, its own message says why.
    (child.stdio[PASSWD_FD] as Writable).on('error', () => {}).end(passwd(home));
    (child.stdio.at(FILTER_FD) as Writable | undefined)?.on('error', () => {}).end(wakeFilter(isService));
    const firstProcess = json(child.stdio[INFO_FD] as Readable).then(
      (info) => (info as { 'child-pid': number })['child-pid'],
      () => undefined,
    );
    if (isService) addServer(loopback, child, firstProcess);
    return {
      child,
      usage: async () => usageOf(`/proc/${await firstProcess}/root/proc`),
      // Not bubblewrap itself, so that its exit still means that everything inside is dead.
      kill: () =>
        void firstProcess.then((pid) => pid && child.exitCode === null && process.kill(pid, 'SIGKILL')).catch(() => {}),
    };
  };
  return { start, openLoopback: () => openLoopback(bash, bwrap) };
}

/** This shell is process 1 inside. When it ends, the kernel kills every other process there. */
function insideScript(limits: Limits): string {
  return [
    `[ -z "$NODE_CHANNEL_FD" ] || "$2" -e "$3" "$4" </dev/null || exit`,
    'unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE',
    // The channel to the service, the loopback's namespaces, and whatever the service itself inherited.
    `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < 3)) || exec {fd}>&-; done`,
    `{ ulimit -u ${limits.commandProcesses * THREADS_PER_PROCESS}; echo 1000 > /proc/self/oom_score_adj; } 2>/dev/null`,
    runCommandScript(limits),
  ].join('\n');
}

// Java and ssh take the home folder from here, whatever `HOME` says.
function passwd(home: string): string {
  const user = `hubo:x:${UID}:${GID}:Hubo:${home}:/bin/sh`;
  return `${user}\nroot:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\n`;
}

async function usageOf(proc: string): Promise<{ processes: number; memoryBytes: number }> {
  // Until bubblewrap has changed the root, this path leads to the machine's own processes.
  const isInside = (await readFile(`${proc}/1/cmdline`, 'utf8')).includes(HAND_OVER_PORTS);
  const pids = isInside ? (await readdir(proc)).filter((name) => /^\d+$/.test(name) && name !== '1') : [];
  let kilobytes = 0;
  for (const pid of pids) {
    const status = await readFile(`${proc}/${pid}/status`, 'utf8').catch(() => '');
    for (const [, size] of status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)) kilobytes += Number(size);
  }
  return { processes: pids.length, memoryBytes: kilobytes * 1024 };
}
