// How long `hubo --help` and `hubo list` take over Node's own start. Run: npm run build && npx tsx bench/cli.ts
import { spawnSync } from 'node:child_process';
import { HUBO_BIN, startService, until } from '../test/support/service.ts';

const RUNS = 21;
const SESSIONS = 30;
const CALLS = { 'node alone': ['-e', ''], 'hubo --help': [HUBO_BIN, '--help'], 'hubo list': [HUBO_BIN, 'list'] };

const service = await startService();
try {
  for (let count = 0; count < SESSIONS; count++)
    await service.client.start({ repo: '/nowhere', task: 'Fill the list' });
  await until('the service to be idle', async () => !(await service.client.list({ status: 'running' })).items.length);

  const calls = Object.entries(CALLS).map(([name, args]) => ({ name, args, times: [] as number[] }));
  // In turns, so that a busy moment of the machine falls on all three.
  for (let run = 0; run < RUNS; run++) for (const { args, times } of calls) times.push(timeOf(args));
  const medians = calls.map(({ times }) => times.toSorted((a, b) => a - b)[RUNS >> 1] ?? 0);
  for (const [index, { name }] of calls.entries()) {
    const [median = 0, floor = 0] = [medians[index], medians[0]];
    console.log(`${name.padEnd(12)} median ${median.toFixed(0)} ms, ${(median - floor).toFixed(0)} ms over Node`);
  }
} finally {
  await service.stop();
}

function timeOf(args: string[]): number {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { env: service.env });
  if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}
