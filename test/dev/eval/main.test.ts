// `EVAL_ONLY='*'` runs the scripted models on every case, which takes Python, Go and some minutes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { faults } from '../../../demo/faults.ts';
import { after, held, report } from '../../../demo/replies.ts';
import { startScriptedModel } from '../../../demo/scripted-model.ts';
import { loadCases } from '../../../dev/eval/cases.ts';
import { scratch } from '../../support/repo.ts';
import { startService } from '../../support/service.ts';
import { corrected, right, wrong } from './models.ts';

const only = process.env.EVAL_ONLY ?? 'js-{split-bill,signup-rules,job-queue}';
const cases = await loadCases(['dev/eval/tasks', 'dev/eval/reviews'], only);
const [task] = await loadCases(['dev/eval/tasks/js-split-bill.yaml']);
const tasks = cases.filter(({ mode }) => mode === 'implement').length;
const reviews = cases.length - tasks;
const defects = cases.flatMap((one) => one.defects ?? []).length;
const timeout = cases.length * 30_000;

const model = await startScriptedModel();
const service = await startService({ model });
afterAll(() => Promise.all([service.stop(), model.close()]));

const script = (one, roles) => model.script({ ...roles, tag: one.task });

function evaluate(out, ...options) {
  const args = ['--import', 'tsx', 'dev/eval/main.ts', '--out', out, ...options];
  return execa(process.execPath, args, { env: service.env, extendEnv: false, reject: false, stdin: 'ignore' });
}

/** The counts in a row of the report, such as ['0 of 1', '1 of 1']. */
const row = (text, name) => new RegExp(`^\\| ${name} \\|.*`, 'm').exec(text)?.[0].match(/\d+ of \d+/g);
const of = (hits, total) => `${hits} of ${total}`;

async function measure(player) {
  for (const one of cases) script(one, player(one));
  const out = scratch();
  const { exitCode, stdout, stderr } = await evaluate(out, '--only', only, '--yes');
  expect(exitCode, stderr).toBe(0);
  expect(readFileSync(join(out, 'report.md'), 'utf8').trim()).toBe(stdout);
  const rows = ['Hidden tests pass', 'Agreed, but they fail', 'Precision', 'Recall'];
  return { stdout, rows: rows.map((name) => row(stdout, name)) };
}

const [allTasks, noTask] = [of(tasks, tasks), of(0, tasks)];
const [allDefects, noDefect, noFinding] = [of(defects, defects), of(0, defects), of(0, reviews)];

test('a model that is right gets full marks', { timeout }, async () => {
  const { rows } = await measure(right);
  expect(rows).toEqual([[allTasks, allTasks], [noTask], [allDefects, allDefects], [allDefects, allDefects]]);
});

test('a model that is wrong gets none, and each of its agreements counts as false', { timeout }, async () => {
  const { rows } = await measure(wrong);
  expect(rows).toEqual([[noTask, noTask], [allTasks], [noFinding, noFinding], [noDefect, noDefect]]);
});

test('what the challenger puts right is credited to the loop, and not to the author alone', { timeout }, async () => {
  const { rows, stdout } = await measure(corrected);
  expect(rows).toEqual([[noTask, allTasks], [noTask], [noFinding, allDefects], [noDefect, allDefects]]);
  expect(stdout).toContain(`The loop made ${tasks} better and 0 worse`);
  expect(stdout).toContain('| Rounds |  | 2.0');
});

test('the cost is shown first, and nothing is spent until it is accepted', async () => {
  const played = script(task, right(task));
  const { exitCode, stderr } = await evaluate(scratch(), '--usd', '1.5');
  expect(stderr).toMatch(/Cases to run: 40.*up to 60\.00 USD[\s\S]*--yes/);
  expect([exitCode, played.requests]).toEqual([2, []]);
});

test('a run that is killed resumes, keeps the first attempt, and pays for nothing twice', async () => {
  const roles = corrected(task);
  const verdict = held(roles.reviewer[1]);
  const played = script(task, { ...roles, reviewer: [roles.reviewer[0], verdict] });
  const out = scratch();
  const killed = evaluate(out, '--only', task.id, '--yes');
  await verdict.asked;
  killed.kill('SIGKILL');
  await killed;
  verdict.release();

  expect((await evaluate(out, '--only', task.id, '--yes', '--usd', '3')).stderr).toContain('another --out');
  const resumed = await evaluate(out, '--only', task.id, '--yes');
  expect(row(resumed.stdout, 'Hidden tests pass')).toEqual(['0 of 1', '1 of 1']);
  expect((await evaluate(out, '--only', task.id)).stdout).toBe(resumed.stdout);
  expect([played.answered('worker'), played.answered('reviewer')]).toEqual([
    [0, 1, 2, 3],
    [0, 1],
  ]);
});

test('a blocked session is left out of the figures, and the next run tries it again', async () => {
  const roles = right(task);
  script(task, { ...roles, reviewer: [after([faults.badKey], roles.reviewer[0])] });
  const out = scratch();
  const blocked = await evaluate(out, '--only', task.id, '--yes');
  expect([blocked.exitCode, row(blocked.stdout, 'Hidden tests pass')]).toEqual([1, undefined]);
  expect(blocked.stderr).toContain('unfinished');
  expect((await evaluate(out, '--only', task.id, '--yes')).stdout).toContain('1 of 1 cases are done');
});

test('a question gets no help, and work that runs out of budget is tested as it stands', async () => {
  const dear = { ...right(task).worker[0], usage: { output_tokens: 5_000_000 } };
  const played = script(task, { worker: [report({ question: { text: 'Refunds too?' } }), dear] });
  const { stdout } = await evaluate(scratch(), '--only', task.id, '--yes');
  expect(played.heard('worker')).toContain('Nobody is here to answer');
  expect([row(stdout, 'Hidden tests pass'), row(stdout, 'Agreed')]).toEqual([['1 of 1', '1 of 1'], ['0 of 1']]);
});
