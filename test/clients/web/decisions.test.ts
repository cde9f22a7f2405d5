import { expect, test } from 'vitest';
import { clear, finding, held, object, raise, report, respond, write } from '../../../demo/replies.ts';
import {
  agreed,
  button,
  eventually,
  field,
  hasFocus,
  hubo,
  isInView,
  openSession,
  region,
  seen,
  tab,
} from './stage.ts';

const change = write('a.txt', 'two\n');

/** The worker disputes each id twice, and the reviewer keeps it open twice. */
function stalemate(ids: string[], workerThen, reviewerThen, evidence = 'It is fine.') {
  const all = (word: string) => Object.fromEntries(ids.map((id) => [id, word]));
  const pushback = report({ responses: ids.map((id) => ({ id, disposition: 'PUSHBACK', evidence })) });
  return {
    worker: [change, report(), pushback, pushback, ...workerThen],
    reviewer: [
      raise(...ids.map((id) => finding(`Claim ${id}`))),
      object(all('OPEN')),
      object(all('OPEN')),
      ...reviewerThen,
    ],
  };
}

const statusesOf = async (id: string) => (await hubo.service.client.get(id)).findings.map(({ status }) => status);

test('a question is answered with one click on an option, or in words', async () => {
  const { page, script } = await openSession({
    worker: [
      report({ question: { text: 'Which colour?', options: ['Red', 'Green'] } }),
      report({ question: { text: 'Which shade?' } }),
      change,
      report(),
    ],
    reviewer: [clear()],
  });
  await button(page, 'Send answer').click();
  await seen(page.getByRole('alert'), 'Choose an option, or type an answer.');
  expect(await hasFocus(field(page, 'Or in your own words'))).toBe(true);
  expect(await page.title()).toMatch(/^Needs you/);
  await button(page, 'Green').click();
  await page.getByLabel('Your answer').fill('Like moss.');
  await page.keyboard.press('Control+Enter');
  await agreed(page);
  expect(script.heard('worker')).toMatch(/^Green$.*^Like moss\.$/ms);
});

test('an answer outlasts a reload, a send that fails and an answer from elsewhere', async () => {
  const ask = (text: string) => report({ question: { text } });
  const { page, id } = await openSession({ worker: [ask('Which colour?'), ask('Which shade?')] });
  await field(page, 'Your answer').fill('Gree');
  await page.reload();
  await page.route('**/decision', (route) => route.abort(), { times: 1 });
  await button(page, 'Send answer').click();
  await seen(page.getByRole('alert'), 'Hubo did not answer');
  await page.keyboard.press('End');
  await page.keyboard.type('n, surely');
  expect(await field(page, 'Your answer').inputValue()).toBe('Green, surely');

  await hubo.service.client.decide(id, { escalationId: 'E1', text: 'Red' });
  await seen(region(page, 'Decision'), 'Which shade?');
  expect(await field(page, 'Your answer').inputValue()).toBe('');
  expect(await field(page, 'Your answer was not sent').inputValue()).toBe('Green, surely');
  await button(page, 'Send it as a note').click();
  await seen(page.getByRole('article', { name: 'User · note' }), 'Green, surely');
  await region(page, 'Unsent answer').waitFor({ state: 'detached' });
});

test('words that are typed while an answer is being sent are kept', async () => {
  const { page } = await openSession({ worker: [report({ question: { text: 'Well?' } }), held(report())] });
  await field(page, 'Your answer').fill('Yes.');
  await page.route('**/decision', (route) => page.keyboard.type(' And soon.').then(() => route.continue()));
  await page.keyboard.press('Control+Enter');
  await eventually(() => field(page, 'Your answer was not sent').inputValue()).toBe('And soon.');
});

test('what was typed in Amend outlasts the session, can be rewritten, and goes on into a follow-up', async () => {
  const { page, id } = await openSession({ worker: [report()] }, { setup: ['exit 1'] });
  await page.getByText('Also amend').click();
  await field(page, 'Set-up').fill('x');
  await hubo.service.client.cancel(id);
  await field(page, 'Your set-up was not sent').waitFor();
  await page.keyboard.press('Backspace');
  await page.keyboard.type('npm install');
  await button(page, 'Use it in a follow-up').click();
  expect(await field(page, 'Set-up').inputValue()).toBe('npm install');
});

test('a stalemate shows both positions whole, on a phone too, and one click takes a side', async () => {
  const position = `${'A long argument.\n\n'.repeat(60)}So it is **fine**.`;
  const { page, id } = await openSession(stalemate(['R1.1'], [], [clear()], position));
  await page.setViewportSize({ width: 360, height: 640 });
  const decision = region(page, 'Decision');
  const lastWord = decision.locator('[data-side=author] strong');
  // Only the window is scrolled, so this fails if the position has a box of its own.
  await lastWord.evaluate((word) => scrollBy(0, word.getBoundingClientRect().top - 300));
  expect(await isInView(lastWord)).toBe(true);
  await seen(decision.locator('[data-side=challenger]'), 'I looked at R1.1 again.');
  await seen(decision, 'disputed and kept open twice running');
  await button(page, 'Dismiss R1.1').click();
  await agreed(page);
  expect(await statusesOf(id)).toEqual(['dismissed']);
});

test('a check that the worker disputes is set against its output', async () => {
  const { page } = await openSession(
    { worker: [change, report(), respond({ H1: 'PUSHBACK' })], reviewer: [clear()] },
    { checks: ['echo no database; exit 1'] },
  );
  await seen(region(page, 'Decision').locator('[data-side=challenger]'), /^Hubo.*no database/s);
  await button(page, 'Dismiss H1').click();
  await seen(region(page, 'Limitations'), 'echo no database');
});

test('each of several disputes gets its own ruling, and Enter in a field takes no side', async () => {
  const mend = [write('a.txt', 'three\n'), respond({ 'R1.2': 'FIXED' })];
  const { page, id } = await openSession(stalemate(['R1.1', 'R1.2'], mend, [clear({ 'R1.2': 'CLOSED' })]));
  await page.getByText('Also amend').click();
  await page.getByLabel('Seconds a check').press('Enter');
  await seen(page.getByRole('alert'), 'Take a side');
  await page.getByLabel('Dismiss R1.1').check();
  await page.getByLabel('Uphold R1.2').check();
  await button(page, 'Send decision').click();
  await agreed(page);
  expect(await statusesOf(id)).toEqual(['dismissed', 'closed']);
});

test('a spent budget is doubled with one click, or set to a figure that is above what was spent', async () => {
  const costly = (reply) => ({ ...reply, usage: { output_tokens: 200_000 } });
  const { page, id } = await openSession(
    { worker: [costly(change), { ...report(), usage: { output_tokens: 2_000_000 } }], reviewer: [clear()] },
    { budget: { usd: 0.5 } },
  );
  const { usage } = await hubo.service.client.get(id, 60);
  await button(page, `Go on, up to $${Math.ceil(2 * usage.usd)}.00`).click();
  await seen(page, 'Work agent · round 0');
  await seen(region(page, 'Decision'), `the limit is $${Math.ceil(2 * usage.usd)}.00`);
  await page.getByLabel('Limit in dollars').fill(`${Math.ceil(2 * usage.usd) + 1}`);
  await page.keyboard.press('Enter');
  await seen(page.getByRole('alert'), 'this limit is too low to go on');
  await page.getByLabel('Limit in dollars').fill('700');
  await button(page, 'Go on, up to $700.00').click();
  await agreed(page);
  expect((await hubo.service.client.get(id)).budget).toEqual({ usd: 700, minutes: 240, rounds: null });
});

test('Amend holds the present commands and changes only what was edited, and the exchange keeps the block', async () => {
  const twoLines = 'grep two a.txt &&\ntest -n "$API_TOKEN"';
  const { page, id } = await openSession(
    { worker: [change, report()], reviewer: [clear()] },
    { setup: ['echo no such package; exit 1'], checks: [twoLines], env: { API_TOKEN: 'hunter2hunter2' } },
  );
  await seen(region(page, 'Decision').locator('pre'), 'no such package');
  await page.getByText('Also amend').click();
  expect(await field(page, 'Set-up').inputValue()).toBe('echo no such package; exit 1');
  expect(await field(page, 'Checks').inputValue()).toBe(twoLines);
  const variables = await field(page, 'Variables').inputValue();
  expect(variables).toMatch(/^API_TOKEN=\[REDACTED/);

  await field(page, 'Set-up').fill('');
  await field(page, 'Checks').fill(`${twoLines}\ntrue`);
  await field(page, 'Variables').fill(`${variables}\nTZ=UTC`);
  await button(page, 'Try again').click();
  await seen(page.getByRole('alert'), 'A secret is hidden here');
  await field(page, 'Variables').fill(variables);
  await button(page, 'Try again').click();
  await agreed(page);
  const decision = (await hubo.service.client.exchange(id)).find(({ side }) => side === 'user');
  expect(decision?.content.amend).toEqual({ setup: [], checks: [twoLines, 'true'] });
  await tab(page, 'exchange').click();
  await seen(page.getByRole('article', { name: 'blocked' }).locator('pre'), 'no such package');
});
