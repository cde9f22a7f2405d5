// Linux: a network namespace that several sandboxes share. Open descriptors keep it alive, so it needs no process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Loopback, Servers } from '../launch.ts';
import { NoSandbox } from '../no-sandbox.ts';
import { pauseTrees } from '../services/pause.ts';

export async function openLoopback(bash: string, bwrap: string): Promise<Loopback> {
  // Only this fixed script runs here. It waits until its namespaces have been opened.
  const maker = [bwrap, '--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'];
  const child = spawn(bash, ['--norc', '-c', 'exec "$@"', 'hubo', ...maker, bash, '--norc', '-c', 'echo $$; read -r'], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    detached: true,
  });
  const complaint = text(child.stderr as Readable);
  try {
    const [first] = await Promise.race([once(child.stdout, 'data'), once(child, 'close').then(() => [])]);
    if (!first) throw new NoSandbox((await complaint).trim());
    const folder = `/proc/${Number(String(first))}/ns`;
    const [user, net] = await Promise.all([open(`${folder}/user`), open(`${folder}/net`)]);
    const servers: Servers = new Set();
    return {
      namespaces: { user: user.fd, net: net.fd },
      servers,
      pause: () => pauseTrees(servers),
      close: async () => void (await Promise.all([user.close(), net.close()])),
    };
  } finally {
    child.stdin.destroy();
  }
}
