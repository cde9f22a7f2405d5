import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { bash, clear, edit, held, report, together } from '../../demo/replies.ts';
import { useHubo } from '../support/sessions.ts';

// A small disk of the service's own, in a mount namespace, which needs no root. It is reached through /proc.
const DISK_BYTES = 48 * 1024 * 1024;
const mount = `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$HUBO_HOME" && exec "$@"`;
const hubo = useHubo({ wrapper: ['unshare', '--map-root-user', '--mount', 'sh', '-c', mount, 'sh'] });

test('a full disk makes the session wait, and a reply that came meanwhile is not paid for again', async () => {
  const { service } = hubo;
  const reply = held(together(edit('a.txt', 'one\n', 'one\nadded\n'), bash('echo ran >> a.txt')));
  const run = await hubo.begin({ worker: [bash('true'), reply, report()], reviewer: [clear()] });
  await reply.asked;
  const ballast = `/proc/${service.processes.get('serve').pid}/root${service.home}/ballast`;
  expect(() => writeFileSync(ballast, Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
  reply.release();
  // Longer than the five attempts after which an ordinary error blocks the session.
  await sleep(9000);
  expect((await service.client.get(run.id)).status).toBe('running');

  rmSync(ballast);
  await run.agreed();
  expect([run.delivered(), run.answered('worker')]).toEqual(['one\nadded\nran', [0, 1, 2]]);
});
