import { expect, test } from 'vitest';
import { clear, finding, object, raise, report, respond, write } from '../../../demo/replies.ts';
import { agreed, button, hubo, openSession, region, seen } from './stage.ts';

const change = write('a.txt', 'two\n');

/** The worker disputes each id twice, and the reviewer keeps it open twice. */
function stalemate(ids: string[], workerThen, reviewerThen) {
  const all = (word: string) => Object.fromEntries(ids.map((id) => [id, word]));
  const pushback = report({ responses: ids.map((id) => ({ id, disposition: 'PUSHBACK', evidence: 'It is fine.' })) });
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
  await seen(page.getByRole('alert'), 'A question needs an answer');
  expect(await page.title()).toMatch(/^Needs you/);
  await button(page, 'Green').click();
  await page.getByLabel('Your answer').fill('Like moss.');
  await page.keyboard.press('Control+Enter');
  await agreed(page);
  expect(script.heard('worker')).toMatch(/^Green$.*^Like moss\.$/ms);
});

test('a stalemate shows both positions, and one click takes a side', async () => {
  const { page, id } = await openSession(stalemate(['R1.1'], [], [clear()]));
  const decision = region(page, 'Decision');
  await seen(decision.locator('[data-side=author]'), 'It is fine.');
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
  await seen(region(page, 'Outcome').getByRole('listitem'), 'echo no database');
});

test('each of several disputes gets its own ruling, and Enter in a field takes no side', async () => {
  const mend = [write('a.txt', 'three\n'), respond({ 'R1.2': 'FIXED' })];
  const { page, id } = await openSession(stalemate(['R1.1', 'R1.2'], mend, [clear({ 'R1.2': 'CLOSED' })]));
  await page.getByText('Also amend').click();
  await page.getByLabel('Engine of the worker').press('Enter');
  await seen(page.getByRole('alert'), 'A stalemate needs');
  await page.getByLabel('Dismiss R1.1').check();
  await page.getByLabel('Uphold R1.2').check();
  await button(page, 'Send decision').click();
  await agreed(page);
  expect(await statusesOf(id)).toEqual(['dismissed', 'closed']);
});

test('a spent budget is doubled with one click, or set to a figure', async () => {
  const costly = (reply) => ({ ...reply, usage: { output_tokens: 200_000 } });
  const { page, id } = await openSession(
    { worker: [costly(change), { ...report(), usage: { output_tokens: 2_000_000 } }], reviewer: [clear()] },
    { budget: { usd: 0.5 } },
  );
  const { usage } = await hubo.service.client.get(id, 60);
  await button(page, `Go on, up to $${Math.ceil(2 * usage.usd)}.00`).click();
  await seen(page, 'Work agent · round 0');
  await seen(region(page, 'Decision'), `is ${Math.ceil(2 * usage.usd)}.`);
  await page.getByLabel('Limit in dollars').fill('5000');
  await page.keyboard.press('Enter');
  await agreed(page);
  expect((await hubo.service.client.get(id)).budget).toEqual({ usd: 5000, minutes: 240, rounds: null });
});

test('a blocked session is tried again with an amended request, and what was not amended stays', async () => {
  const { page, id } = await openSession(
    { worker: [change, report()], reviewer: [clear()] },
    { setup: ['echo no such package; exit 1'], checks: ['grep two a.txt'] },
  );
  await seen(region(page, 'Decision'), 'no such package');
  await page.getByText('Also amend').click();
  await page.getByLabel('Replace the set-up commands').check();
  await button(page, 'Try again').click();
  await agreed(page);
  expect((await hubo.service.client.get(id)).checks).toMatchObject([{ command: 'grep two a.txt', passed: true }]);
});
