import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clear, critique, finding, held, object, raise, report, respond, write } from '../../../demo/replies.ts';
import { git, makeRepo, put } from '../../support/repo.ts';
import { ADDED_LINES, longSession } from './long-session.ts';
import {
  agreed,
  button,
  eventually,
  field,
  hasFocus,
  hubo,
  loseReply,
  openSession,
  region,
  saved,
  seen,
  signedIn,
  tab,
} from './stage.ts';

const oneRound = () => ({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
const labelsOf = (page) => page.locator('article h2').allTextContents();

test('a session is started from the form, followed live, looked into and applied', async () => {
  const review = held(raise(finding('The second line is wrong.', { location: { path: 'a.txt', line: 2 } })));
  const script = hubo.model.script({
    worker: [
      write('a.txt', 'one\n2\nthree\n'),
      report(),
      write('a.txt', 'one\ntwo\nthree\n'),
      respond({ 'R1.1': 'FIXED' }),
    ],
    reviewer: [review, clear({ 'R1.1': 'CLOSED' })],
  });
  const repo = makeRepo();
  const page = await signedIn();
  await page.getByRole('link', { name: 'New session' }).click();
  await field(page, 'Task').fill(`Count to three ${script.tag}`);
  await page.getByLabel('Checks').fill('wc -l a.txt\n\ntrue\n');
  await field(page, 'Repository').fill(repo);
  await page.keyboard.press('Control+Enter');

  await seen(page.locator('.pending[data-side=challenger]'), 'reviewer');
  await eventually(() => labelsOf(page)).toEqual(['Hubo · baseline', 'Work agent · round 0', 'Hubo · checks 1']);
  review.release();
  await agreed(page);
  await tab(page, 'exchange').click();
  await page.getByRole('article', { name: 'Review agent · round 2' }).waitFor();
  const [left, right] = await Promise.all(
    ['author', 'challenger'].map((side) => page.locator(`article[data-side=${side}]`).first().boundingBox()),
  );
  expect(left.x + 100).toBeLessThan(right.x);

  await tab(page, 'ledger').click();
  await page.getByText('The second line is wrong.', { exact: true }).click();
  await eventually(() => page.locator('.history .badge').allTextContents()).toEqual(['raised', 'fixed', 'closed']);
  await tab(page, 'diff').click();
  expect(await page.locator('.line.named').textContent()).toBe('2');
  await tab(page, 'checks').click();
  await page.getByText('wc -l a.txt', { exact: true }).first().click();
  await seen(page.locator('pre'), '3 a.txt');
  await tab(page, 'cost').click();
  await page.getByText('As a table').click();
  await page.locator('table').waitFor();
  const totals = await page.locator('td:last-child').allTextContents();
  const [{ usage }] = (await hubo.service.client.list()).items;
  expect(totals).toHaveLength(3);
  expect(totals.reduce((sum, total) => sum + Number(total.slice(1)), 0)).toBeCloseTo(usage.usd, 1);

  expect(await saved(page, 'Save the diff')).toContain('+three');
  await button(page, 'Apply').click();
  await seen(page, 'It is applied to the working tree');
  expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe('one\ntwo\nthree\n');
});

test('a review of pasted text shows the text, its canonical review and its critiques', async () => {
  const { tag } = hubo.model.script({
    reviewer: [report({ findings: [finding('The plan has no rollback.')] }), respond({ 'C1.1': 'DEFENDED' })],
    critic: [object({}, { critiques: [critique('F1', 'It needs none.')] }), clear({ 'C1.1': 'WITHDRAWN' })],
  });
  const page = await signedIn();
  await page.keyboard.press('n');
  await page.getByText('Review code').click();
  await page.getByLabel('What to look at').fill(tag);
  await field(page, 'Target').selectOption('text');
  await page.getByRole('textbox', { name: 'Text' }).fill('Drop the table.');
  await button(page, 'Start').click();
  await seen(region(page, 'Canonical review'), 'The plan has no rollback.');
  await tab(page, 'diff').click();
  expect(await page.locator('.line:has(+ .findings)').textContent()).toBe('Drop the table.');
  await tab(page, 'ledger').click();
  await seen(page.locator('.fold', { hasText: 'It needs none.' }), 'withdrawn');
  expect(await button(page, 'Apply').count()).toBe(0);
});

test('a conflict on applying is named, and a follow-up says what it follows', async () => {
  const { page, repo } = await openSession(oneRound());
  await agreed(page);
  put(repo, { 'a.txt': 'mine\n' });
  await button(page, 'Apply').click();
  await seen(page.getByRole('alert'), 'a.txt');

  const next = hubo.model.script({ worker: [write('a.txt', 'three\n'), report()], reviewer: [clear()] });
  await page.getByRole('link', { name: 'Follow up' }).click();
  await seen(region(page, 'What it follows').getByRole('link'), 'Change the file.');
  await seen(page, "If blank, the worker gets that session's task again.");
  await field(page, 'Task').fill(next.tag);
  await button(page, 'Start').click();
  await agreed(page);
  await tab(page, 'diff').click();
  // The first change was never applied, so the follow-up's diff includes it.
  expect(await page.locator('.line.removed').textContent()).toBe('one');
});

test('a note reaches the roles, and a session is cancelled, applied and deleted', async () => {
  const [work, review] = [held(write('a.txt', 'two\n')), held(clear())];
  const { page, script, id, repo } = await openSession({ worker: [work, report()], reviewer: [review] });
  await work.asked;
  await field(page, 'Note').fill('Keep it small.');
  await button(page, 'Send note').click();
  await seen(page.getByRole('article', { name: 'User · note' }), 'Keep it small.');
  work.release();
  await review.asked;
  expect(script.heard('reviewer')).toContain('Keep it small.');
  const temporal = await page.getByRole('link', { name: 'Open in Temporal' }).getAttribute('href');
  expect(temporal).toBe(`${hubo.service.temporalUrl}/namespaces/default/workflows/hubo-${id}`);

  page.on('dialog', (dialog) => dialog.accept());
  await button(page, 'Cancel').click();
  await seen(page, 'Cancelled in round 1');
  await button(page, 'Apply').click();
  await seen(page, 'It is applied to the working tree');
  expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe('two\n');
  await button(page, 'Delete').click();
  await page.waitForURL(/#\/$/);
  await page.goBack();
  await seen(page.getByRole('alert'), 'There is no such session');
});

test('a session that was cancelled before it began offers neither a diff nor Apply', async () => {
  const repo = makeRepo();
  // Git waits for a writer to this pipe, and there is none.
  git(repo, 'config', 'include.path', 'pipe');
  execFileSync('mkfifo', [join(repo, '.git/pipe')]);
  const { page, id } = await openSession({}, { repo });
  await hubo.service.client.cancel(id);
  await seen(region(page, 'Outcome'), 'Cancelled before it began');
  expect(await region(page, 'Outcome').locator('button, a').count()).toBe(0);
});

test('a note outlasts a reload, the list and the end of the session, and goes on into a follow-up', async () => {
  const work = held(report());
  const { page, id } = await openSession({ worker: [work] });
  await work.asked;
  await field(page, 'Note').fill('Mind');
  await page.reload();
  await page.getByRole('link', { name: 'Hubo' }).click();
  await page.locator(`a[href$="${id}"]`).click();
  await field(page, 'Note').press('End');
  await page.keyboard.type(' the ');
  await hubo.service.client.cancel(id);
  await field(page, 'Your note was not sent').waitFor();
  await page.keyboard.type('signs');
  await button(page, 'Use it in a follow-up').click();
  expect(await field(page, 'Task').inputValue()).toBe('Mind the signs');
});

test('a note whose reply was lost is stored once, keeps the focus, and loses no word that is typed meanwhile', async () => {
  const { page, id } = await openSession({ worker: [report({ question: { text: 'Well?' } })] });
  const note = field(page, 'Note');
  await region(page, 'Decision').waitFor();
  await loseReply(page, '**/notes');
  await note.fill('Keep it small.');
  await button(page, 'Send note').click();
  await seen(page, 'Hubo did not answer');
  expect(await hasFocus(note)).toBe(true);

  const typeDuringSend = (route) => page.keyboard.type(' no sums').then(() => route.continue());
  await page.route('**/notes', typeDuringSend, { times: 1 });
  await page.keyboard.press('Control+Enter');
  await eventually(() => note.inputValue()).toBe('no sums');
  const notes = (await hubo.service.client.exchange(id)).filter(({ side }) => side === 'user');
  expect(notes.map(({ summary }) => summary)).toEqual(['Keep it small.']);
});

test('a long exchange opens at its latest messages, and a large diff is there whole', async () => {
  const { page } = await openSession(longSession(35));
  await tab(page, 'exchange').click();
  await page.getByRole('article', { name: 'Review agent · round 35' }).waitFor({ timeout: 200_000 });
  expect(await labelsOf(page)).toHaveLength(60);
  await button(page, 'earlier messages').click();
  await eventually(async () => (await labelsOf(page))[0]).toBe('Work agent · round 0');
  await tab(page, 'diff').click();
  await eventually(() => page.locator('.line.added').count()).toBe(ADDED_LINES);
  expect(await page.locator('.line + .findings').count()).toBe(34);
});

test('the page holds one event stream, and none while it is hidden', async () => {
  const work = held(report());
  const { page, id } = await openSession({ worker: [work] });
  const streams = new Set();
  page.on('request', (request) => request.url().endsWith('/events') && streams.add(request));
  page.on('requestfailed', (request) => streams.delete(request));
  const setHidden = (value: boolean) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  const streamsAre = (count: number) => eventually(() => streams.size).toBe(count);

  await page.keyboard.press('s');
  await page.locator(`a[href$="${id}"]`).click();
  await streamsAre(1);
  await setHidden(true);
  await streamsAre(0);
  await hubo.service.client.note(id, 'While you were away.');
  await setHidden(false);
  await seen(page, 'While you were away.');
  await streamsAre(1);
  await page.keyboard.press('s');
  await streamsAre(0);
  await hubo.service.client.cancel(id);
});

test('after a crash of the service the page goes on, still signed in, with no message lost or repeated', async () => {
  const review = held(clear());
  const { page } = await openSession({ ...oneRound(), reviewer: [review] });
  await review.asked;
  await seen(page, 'Work agent · round 0');
  await field(page, 'Note').fill('Half a thought');
  await hubo.service.kill();
  await seen(page, 'Reconnecting');
  await hubo.service.start();
  await page.getByText('Reconnecting').waitFor({ state: 'hidden' });
  expect(await field(page, 'Note').inputValue()).toBe('Half a thought');
  review.release();
  await agreed(page);
  await tab(page, 'exchange').click();
  await seen(page, 'Review agent · round 1');
  expect(await labelsOf(page)).toEqual(['Work agent · round 0', 'Review agent · round 1']);
});
