import { randomInt } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { faults } from '../../demo/faults.ts';
import { after, bash, clear, edit, held, report, together } from '../../demo/replies.ts';
import { processes, temporalPidOf, until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const append = edit('a.txt', 'one\n', 'one\nadded\n');

function sleeper() {
  const command = `sleep 99.${randomInt(1e9)}`;
  return { command, isRunning: () => processes().some((process) => process.command === command) };
}

test.each(['SIGKILL', 'SIGTERM'])(
  'after %s a running command is killed and undone, and the edit before it is applied once',
  async (signal) => {
    const slow = sleeper();
    const run = await hubo.begin({
      worker: [together(append, bash(`echo half >> a.txt; setsid ${slow.command} & wait`)), report()],
      reviewer: [clear()],
    });
    await until('the command', slow.isRunning);
    await hubo.service.kill(signal);
    expect(hubo.service.processes.get('serve').exitCode).toBe(signal === 'SIGTERM' ? 0 : null);
    await until('the command to die', () => !slow.isRunning());
    await hubo.service.start();
    await run.agreed();
    expect([run.delivered(), run.answered('worker')]).toEqual(['one\nadded', [0, 1]]);
    expect(run.result('worker', 0, 1).text).toContain('interrupted');
  },
);

test('a check that a crash cut short runs again, with what the checks before it built', async () => {
  const slow = sleeper();
  const checks = [
    'test ! -e built && touch built',
    `test -e built && test ! -e half && touch half && (timeout 2 ${slow.command}; true)`,
  ];
  const run = await hubo.begin({ worker: [append, report()], reviewer: [clear()] }, { checks });
  await until('the check', slow.isRunning);
  await hubo.service.kill();
  await hubo.service.start();
  expect((await run.agreed()).checks.map(({ passed }) => passed)).toEqual([true, true]);
});

test('a model call in flight survives a crash of Temporal, and is paid for once', async () => {
  const reply = held(append);
  const run = await hubo.begin({ worker: [reply, report()], reviewer: [clear()] });
  await reply.asked;
  process.kill(temporalPidOf(hubo.service.processes.get('serve').pid), 'SIGKILL');
  reply.release();
  await run.agreed();
  expect([run.delivered(), run.of('worker').length]).toEqual(['one\nadded', 2]);
});

test("sessions resume from the store when Temporal's data is gone", async () => {
  const verdict = held(clear());
  const working = await hubo.begin({ worker: [append, report()], reviewer: [verdict] });
  const waiting = await hubo.begin({
    worker: [append, report({ question: { text: 'Which?' } }), report()],
    reviewer: [clear()],
  });
  const [escalation] = await Promise.all([waiting.waits('question'), verdict.asked]);
  const { service } = hubo;
  const temporalPid = temporalPidOf(service.processes.get('serve').pid);
  await service.kill();
  await until(
    'Temporal to die too',
    () => !processes().some(({ pid, command }) => pid === temporalPid && command.includes('start-dev')),
  );
  for (const name of readdirSync(service.home)) if (name.startsWith('temporal.db')) rmSync(join(service.home, name));
  await service.start();
  verdict.release();
  await waiting.decide(escalation, { text: 'That.' });
  await Promise.all([working.agreed(), waiting.agreed()]);
  expect([working.answered('worker'), waiting.answered('worker'), waiting.delivered()]).toEqual([
    [0, 1],
    [0, 1, 2],
    'one\nadded',
  ]);
});

test('a session retries without limit during an outage, and says what it waits for', async () => {
  const outage = Array(7).fill({ ...faults.overloaded, headers: { 'retry-after': '0.2' } });
  const run = await hubo.begin({ worker: [after(outage, append), report()], reviewer: [clear()] });
  const stalled = async () => (await hubo.service.client.get(run.id)).progress;
  expect((await until('a stall', () => stalled().then((progress) => progress?.stalled && progress))).doing).toMatch(
    /overloaded/i,
  );
  await run.agreed();
  expect(run.of('worker')).toHaveLength(9);
});

test('a second start on the same home, or on a busy port, says so and harms nothing', async () => {
  const { service } = hubo;
  const first = service.processes.get('serve');
  service.launch('worker');
  await until('the message', () => service.log().includes('already running'));
  service.launch('api');
  await until('the message', () => service.log().includes('HUBO_PORT'));
  expect([first.exitCode, (await fetch(`${service.url}/healthz`)).status]).toEqual([null, 200]);
});
