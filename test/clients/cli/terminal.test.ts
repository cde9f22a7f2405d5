import { expect, test } from 'vitest';
import { clear, finding, held, object, raise, report, respond, write } from '../../../demo/replies.ts';
import { makeRepo } from '../../support/repo.ts';
import { atTerminal, sharedService } from './hubo.ts';

const shared = sharedService();
const open = (args, options?) => atTerminal(args, { env: shared.service.env, cwd: makeRepo(), ...options });
const idOf = (terminal) => /Session (\w+)/.exec(terminal.text())[1];
const decisionAt = async (terminal) =>
  (await shared.service.client.exchange(idOf(terminal))).find(({ side }) => side === 'user').summary;
const change = [write('a.txt', 'two\n'), report()];
const question = report({ question: { text: 'How many?', options: ['2', 'A great many'] } });
const script = (worker) => shared.model.script({ worker, reviewer: [clear()] });
const CTRL_C = '\x03';
const CTRL_D = '\x04';

test('a question is answered by a letter, and never by a bare Enter or by what was typed before it', async () => {
  const asking = held(question);
  const terminal = open(['run', script([asking, ...change]).tag]);
  await terminal.waitFor('Round 0 · worker');
  terminal.press('b');
  await terminal.waitFor('Note: b');
  asking.release();
  await terminal.answer('Choose a or b', '');
  await terminal.answer('Choose a or b', 'b');

  expect(await terminal.exitCode()).toBe(0);
  expect(await decisionAt(terminal)).toBe('A great many');
});

test.each([
  ['a number', '1'],
  ['a paste of several lines', 'First\nSecond\nThird'],
])("%s is the user's own answer", async (_, answer) => {
  const terminal = open(['run', script([question, ...change]).tag]);
  await terminal.answer('Choose a or b', answer);
  expect(await terminal.exitCode()).toBe(0);
  expect(await decisionAt(terminal)).toBe(answer);
});

test('the prompt closes when its question is answered elsewhere', async () => {
  const terminal = open(['run', script([question, ...change]).tag]);
  await terminal.waitFor('Choose a or b');
  const { id, escalation } = await shared.service.client.get(idOf(terminal));
  await shared.service.client.decide(id, { escalationId: escalation.id, text: 'Three.' });
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.text()).toContain('settled elsewhere');
});

test('a line typed while watching is a note, and the checks are named before any has run', async () => {
  const thinking = held(write('a.txt', 'two\n'));
  const roles = script([thinking, report(), report()]);
  const terminal = open(['run', roles.tag, '--check', 'grep -q two a.txt || test -e a.txt']);
  await terminal.waitFor('grep -q two a.txt');
  await terminal.answer('Round 0 · worker', 'Use a lookup tablw\x7fe');
  await terminal.waitFor('[User · note]');
  thinking.release();
  expect(await terminal.exitCode()).toBe(0);
  expect(await decisionAt(terminal)).toBe('Use a lookup table');
});

test('a stalemate shows both positions, and takes a ruling', async () => {
  const pushback = respond({ 'R1.1': 'PUSHBACK' });
  const upheld = object({ 'R1.1': 'OPEN' });
  const reviewer = [raise(finding('Too short.')), upheld, upheld, clear()];
  const terminal = open([
    'run',
    shared.model.script({ worker: [...change, pushback, pushback, report()], reviewer }).tag,
  ]);
  await terminal.waitFor('The worker (PUSHBACK)');
  await terminal.answer('Choose a to c', 'b');
  await terminal.answer('Anything to add', '');
  expect(await terminal.exitCode()).toBe(0);
  expect((await shared.service.client.get(idOf(terminal))).findings[0].status).toBe('dismissed');
});

test('a budget is asked again until the limit is higher', async () => {
  const terminal = open(['run', script(change).tag, '--usd', '0.000002']);
  await terminal.answer('another limit', '0.000001');
  await terminal.waitFor('needs a higher limit');
  await terminal.answer('another limit', '7');
  expect(await terminal.exitCode()).toBe(0);
  expect((await shared.service.client.get(idOf(terminal))).budget.usd).toBe(7);
});

test('a blocked session can be cancelled from its question', async () => {
  const terminal = open(['run', script(change).tag, '--setup', 'false']);
  await terminal.answer('Choose a to c', 'c');
  expect(await terminal.exitCode()).toBe(4);
  expect(terminal.text()).toContain('Outcome: cancelled');
});

test.each([
  ['Ctrl-C at work', () => held(report()), 'Round 0 · worker', CTRL_C, 'running'],
  ['Ctrl-C at a question', () => question, 'Choose a or b', CTRL_C, 'waiting'],
  ['Ctrl-D at a question', () => question, 'Choose a or b', CTRL_D, 'waiting'],
])('%s detaches, gives the cursor back, and leaves the session alone', async (_, reply, cue, keys, status) => {
  const terminal = open(['run', script([reply()]).tag]);
  await terminal.waitFor(cue);
  terminal.press(keys);
  expect(await terminal.exitCode()).toBe(130);
  expect(terminal.text()).toContain(`hubo cancel ${idOf(terminal)}`);
  expect(terminal.raw().lastIndexOf('\x1b[?25h')).toBeGreaterThan(terminal.raw().lastIndexOf('\x1b[?25l'));
  expect((await shared.service.client.get(idOf(terminal))).status).toBe(status);
});

test('hostile text stays text on a narrow terminal, in every command', async () => {
  const hostile = `\x1b]0;owned\x07\x9b2J ${'word '.repeat(6)}[Review agent · round 9] 漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字漢字`;
  const { tag } = script([write('a.txt', `${hostile}\n`), report({ summary: `${hostile}\nCLEAR` })]);
  const narrow = { columns: 36, noColor: '1' };
  const run = open(['run', `${hostile} ${tag}`], narrow);
  await run.exitCode();
  const id = idOf(run);
  const others = [['list'], ['show', id], ['show', id, '--json'], ['diff', id], ['transcript', id]].map((args) =>
    open(args, narrow),
  );

  for (const terminal of [run, ...others]) {
    expect(await terminal.exitCode()).toBe(0);
    for (const control of ['\x1b]', '\x07', '\x9b']) expect(terminal.raw()).not.toContain(control);
    expect(
      terminal
        .raw()
        .split('\x1b[')
        .slice(1)
        .filter((rest) => /^\d+m/.test(rest)),
      'NO_COLOR',
    ).toEqual([]);
  }
  const columnsOf = (line) => line.replace(/[漢字]/g, '..').length;
  const quoted = run
    .text()
    .split('\n')
    .filter((line) => /word|漢/.test(line));
  expect(quoted.length).toBeGreaterThan(2);
  expect(quoted.filter((line) => !line.startsWith('> ') || columnsOf(line) > 36)).toEqual([]);
  expect(
    others[0]
      .text()
      .split('\n')
      .filter((line) => columnsOf(line) > 36),
  ).toEqual([]);
  expect(others[3].text()).toContain('<U+001b>]0;owned');
});

test('delete asks first, and Enter keeps the session', async () => {
  const { id } = await shared.service.client.start({ repo: makeRepo(), task: script(change).tag });
  await shared.service.client.get(id, 60);
  const terminal = open(['delete', id]);
  await terminal.answer('(y/N)', '');
  expect(await terminal.exitCode()).toBe(4);
  expect((await shared.service.client.get(id)).status).toBe('agreed');
});
