// The steps that docs/web.md gives for Temporal's own Web UI.
import { expect, onTestFinished, test } from 'vitest';
import { clear, report, write } from '../../../demo/replies.ts';
import { browser, button, eventually, hubo, seen } from './stage.ts';

test('someone in the Temporal Web UI sees that a session waits, reads its question and answers it', async () => {
  const hostile = '``` ` ![x](/planted) <img src="/planted"> [link](/planted) **To answer** `';
  const question = { text: `Which word?\n\n${hostile}\n${'A long line must wrap. '.repeat(10)}` };
  const run = await hubo.begin({
    worker: [report({ question }), write('a.txt', 'two\n'), report()],
    reviewer: [clear()],
  });
  const { links } = await run.settles('waiting');
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  page.setDefaultTimeout(60_000);

  await page.goto(links.temporal);
  await seen(page, 'Round 0 · worker');
  await seen(page, 'waits for you: see User Metadata');
  await page.getByRole('tab', { name: 'User Metadata' }).click();
  const details = page.locator('iframe').last().contentFrame();
  await seen(details.locator('code'), hostile);
  expect(await details.locator('img, a').count()).toBe(0);
  const overflow = (line: Element) => line.getBoundingClientRect().right - innerWidth;
  expect(await details.getByText('A long line').evaluate(overflow)).toBeLessThanOrEqual(0);

  await button(page, 'More Actions').click();
  await page.getByRole('menuitem', { name: 'Send a Signal' }).click();
  await button(page, 'Select a signal').click();
  await page.getByRole('dialog').getByText('decision', { exact: true }).click();
  await page.getByRole('dialog').locator('[contenteditable]').fill('"The second word."');
  await button(page, 'Submit').click();
  await eventually(async () => (await hubo.service.client.get(run.id)).status).toBe('agreed');
  expect(run.heard('worker')).toContain('The second word.');
}, 180_000);
