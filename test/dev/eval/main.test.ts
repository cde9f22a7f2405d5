import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { faults } from '../../../demo/faults.ts';
import { after, clear, critique, finding, held, object, raise, report, respond, write } from '../../../demo/replies.ts';
import { startScriptedModel } from '../../../demo/scripted-model.ts';
import { scratch } from '../../support/repo.ts';
import { startService, until } from '../../support/service.ts';
import { folderOf, regression, task } from './invented.ts';

const model = await startScriptedModel();
const service = await startService({ model });
afterAll(() => Promise.all([service.stop(), model.close()]));

/** Gives a function that runs these cases, always in the same folder. */
function runOf(cases) {
  const [folder, out] = [folderOf(cases), scratch()];
  function evaluate(...options) {
    const args = ['--import', 'tsx', 'dev/eval/main.ts', folder, '--half', 'both', '--out', out, ...options];
    const child = execa(process.execPath, args, { env: service.env, extendEnv: false, reject: false, stdin: 'ignore' });
    onTestFinished(async () => void (await kill(child)));
    return child;
  }
  return Object.assign(evaluate, { out });
}

function kill(child) {
  child.kill('SIGKILL');
  return child;
}

/** The first words of a row's cells, such as ['0 of 1', '', '1 of 1']. */
function row(text, name) {
  const line = text.split('\n').find((one) => one.startsWith(`| ${name}`));
  return line
    ?.split('|')
    .slice(2, 5)
    .map((cell) => cell.trim().split(/,| ±/)[0]);
}

const say = (text) => write('a.txt', `${text}\n`);
/** It breaks the check, then passes it but misses the task, and is right once the reviewer has objected. */
const corrected = () => ({
  worker: [say('zero'), report(), say('one!'), respond({ H1: 'FIXED' }), say('one two'), respond({ 'R2.1': 'FIXED' })],
  reviewer: [raise(finding('No two.')), clear({ 'R2.1': 'CLOSED' })],
});

test('one run gives the three arms of each task, and their calls and bytes', { timeout: 180_000 }, async () => {
  const cases = { byChecks: task(), byReviewer: task(), never: task() };
  const worker = [say('two'), report(), say('one two'), respond({ H1: 'FIXED' })];
  const scripts = [
    model.script({ tag: cases.byChecks.task, worker, reviewer: [clear()] }),
    model.script({ tag: cases.byReviewer.task, ...corrected() }),
    model.script({ tag: cases.never.task, worker: [say('one!'), report()], reviewer: [clear()] }),
  ];
  const evaluate = runOf(cases);
  const declined = await evaluate('--usd', '1.5');
  expect(declined.stderr).toMatch(/Sessions to run: 3.*up to 4\.50 USD[\s\S]*--yes/);
  expect([declined.exitCode, scripts.flatMap(({ requests }) => requests)]).toEqual([2, []]);

  const { exitCode, stdout, stderr } = await evaluate('--yes');
  expect(exitCode, stderr).toBe(0);
  expect(readFileSync(join(evaluate.out, 'report.md'), 'utf8').trim()).toBe(stdout);
  expect(['Hidden tests pass', 'Agreed, but', 'Calls'].map((name) => row(stdout, name))).toEqual([
    ['0 of 3', '1 of 3', '2 of 3'],
    ['', '', '1 of 3'],
    ['2.0', '3.3', '5.3'],
  ]);
  const [alone, checked, loop] = row(stdout, 'KB').map(Number);
  expect([alone > 1, checked > alone, loop > checked]).toEqual([true, true, true]);
  expect(stdout).toMatch(/"Author alone", the loop made 2 better and 0 worse.*checks", the loop made 1 better/s);
});

test('a review is in the figures once its findings are judged', { timeout: 180_000 }, async () => {
  const tag = randomUUID();
  model.script({
    tag,
    reviewer: [
      report({ findings: [finding('Imagined.')] }),
      respond({ 'C1.1': 'WITHDRAWN' }, { withdrawn: ['F1'], findings: [finding('Lost.'), finding('Also wrong.')] }),
    ],
    critic: [object({}, { critiques: [critique('F1', 'Look again.')] }), clear({ 'C1.1': 'CLOSED' })],
  });
  const evaluate = runOf({ review: regression(tag) });
  const unjudged = await evaluate('--yes');
  expect([unjudged.exitCode, unjudged.stdout], unjudged.stderr).toEqual([1, expect.stringContaining('0 of 1 cases')]);

  const findings = parse(readFileSync(join(evaluate.out, 'to-judge.yaml'), 'utf8'));
  const labels = { 'Imagined.': false, 'Lost.': 'known', 'Also wrong.': true };
  for (const one of Object.values(findings)) one.label = labels[one.claim];
  const file = join(scratch(), 'labels.yaml');
  writeFileSync(file, stringify(findings));
  const { exitCode, stdout } = await evaluate('--judgements', file);
  expect([exitCode, ...['Known defect', 'Findings that', 'Calls'].map((name) => row(stdout, name))]).toEqual([
    0,
    ['0 of 1', '0 of 1', '1 of 1'],
    ['0 of 1', '0 of 1', '2 of 2'],
    ['1.0', '1.0', '4.0'],
  ]);
});

test('players need only their instructions, which hold when the run is resumed', { timeout: 180_000 }, async () => {
  const evaluate = runOf({ secret: task() });
  const options = ['--author', 'external', '--challenger', 'external'];
  const players = join(evaluate.out, 'players');
  const files = () => (existsSync(players) ? readdirSync(players).filter((name) => name.endsWith('.txt')) : []);
  const killed = evaluate(...options);
  await until('both keys', () => files().length === 2);
  await kill(killed);
  const [reviewer, worker] = files()
    .sort()
    .map((name) => readFileSync(join(players, name), 'utf8'));
  expect(reviewer + worker).not.toMatch(new RegExp(`secret|dev/eval|${evaluate.out}`));

  const resumed = evaluate(...options);
  async function play(instruction, step = '', reply = undefined) {
    const command = `${/^node .*/m.exec(instruction)[0]} ${step}`;
    const input = JSON.stringify(reply?.calls ?? []);
    return (await execa(command, { shell: true, input, reject: false })).stdout;
  }
  expect(await play(worker)).toMatch(/^Hubo role: worker.*Say two as well.* 1 <<'CALLS'/s);
  expect(await play(worker, 7, say('one two'))).toContain('This is step 1');
  expect(await play(worker, 1, say('one two'))).toContain('The step is now 2');
  const long = { name: 'bash', input: { command: 'seq 1000 3500' } };
  const start = await play(worker, 2, { calls: [long, long, long] });
  const rest = await play(worker, /There is more.* (\+\d+)\]$/.exec(start)[1]);
  expect([start.length < 30_000, (start + rest).match(/^2000$/gm).length]).toEqual([true, 3]);
  const waiting = play(worker, 3, report());
  expect(await play(reviewer)).toMatch(/^Hubo role: reviewer.*\+one two/s);
  expect(await play(reviewer, 1, clear())).toContain('The session has ended');
  expect(await waiting).toMatch(/recorded.*The session has ended/s);

  const { stdout, stderr } = await resumed;
  expect(stderr).toContain(worker);
  expect([row(stdout, 'Hidden tests'), row(stdout, 'Calls'), files()]).toEqual([
    ['1 of 1', '1 of 1', '1 of 1'],
    ['3.0', '3.0', '4.0'],
    [],
  ]);
});

test('a run that is killed or blocked resumes, keeps each arm, and pays for nothing twice', {
  timeout: 180_000,
}, async () => {
  const [one, { worker, reviewer }] = [task(), corrected()];
  const verdict = held(reviewer[1]);
  const played = model.script({ tag: one.task, worker, reviewer: [after([faults.badKey], reviewer[0]), verdict] });
  const evaluate = runOf({ one });
  const blocked = await evaluate('--yes');
  expect([blocked.exitCode, row(blocked.stdout, 'Hidden tests')]).toEqual([1, undefined]);
  expect(blocked.stderr).toContain('one: unfinished');

  const killed = evaluate('--yes');
  await verdict.asked;
  await kill(killed);
  verdict.release();
  expect((await evaluate('--yes', '--usd', '3')).stderr).toContain('another --out');
  const { stdout } = await evaluate('--yes');
  expect([row(stdout, 'Hidden tests'), row(stdout, 'Calls')]).toEqual([
    ['0 of 1', '0 of 1', '1 of 1'],
    ['2.0', '4.0', '8.0'],
  ]);
  expect([played.answered('worker'), played.answered('reviewer')]).toEqual([
    [0, 1, 2, 3, 4, 5],
    [0, 1],
  ]);
});

test('a question gets no help, work that runs out of budget is tested as it stands, and a broken case does not count', {
  timeout: 180_000,
}, async () => {
  const cases = { dear: task(), broken: task({ checks: ['test ! -e tests/two.sh'] }) };
  const dear = { ...say('one two'), usage: { output_tokens: 5_000_000 } };
  const played = model.script({ tag: cases.dear.task, worker: [report({ question: { text: 'Three too?' } }), dear] });
  model.script({ tag: cases.broken.task, worker: [say('one two'), report()], reviewer: [clear()] });
  const { stdout, stderr } = await runOf(cases)('--yes');
  expect(played.heard('worker')).toContain('Nobody is here to answer');
  expect(stderr).toContain('broken: unfinished. The hidden tests fail here even on the real change.');
  expect([row(stdout, 'Hidden tests'), row(stdout, 'Agreed |')]).toEqual([
    ['1 of 1', '1 of 1', '1 of 1'],
    ['', '', '0 of 1'],
  ]);
});
