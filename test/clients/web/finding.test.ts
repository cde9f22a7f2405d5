// Starting a session and finding it again: the form, the list, and the steps that docs/web.md gives for Temporal's Web UI.
import { homedir } from 'node:os';
import { basename, relative } from 'node:path';
import type { Route } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { clear, report, write } from '../../../demo/replies.ts';
import { makeRepo, scratch } from '../../support/repo.ts';
import {
  agreed,
  browser,
  button,
  eventually,
  field,
  hasFocus,
  hubo,
  isInView,
  loseReply,
  region,
  seen,
  signedIn,
} from './stage.ts';

const oneRound = () => ({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
const sessionsOf = async (tag: string) => (await hubo.service.client.list()).items.filter(({ task }) => task === tag);

async function openForm() {
  const page = await signedIn();
  await page.getByRole('link', { name: 'New session' }).click();
  await page.getByText('More settings').click();
  return page;
}

test('someone in the Temporal Web UI tells the sessions apart, sees which one waits, reads its question and answers it', async () => {
  const hostile = '``` ` ![x](/planted) <img src="/planted"> [link](/planted) **To answer** `';
  const question = { text: `Which word?\n\n${hostile}\n${'A long line must wrap. '.repeat(10)}` };
  const run = await hubo.begin(
    {
      worker: [report({ question }), write('a.txt', 'two\n'), report()],
      reviewer: [clear()],
    },
    { task: 'Name the `hunter2hunter2` word.', env: { API_TOKEN: 'hunter2hunter2' } },
  );
  const { links, title } = await run.settles('waiting');
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  page.setDefaultTimeout(90_000);

  const state = async () => {
    await page.goto(hubo.service.temporalUrl);
    return page.getByRole('row').filter({ hasText: run.id }).textContent();
  };
  // One row, so none of its turns is listed. The list follows a moment after the session.
  await eventually(state).toContain('waiting');
  const row = await page.getByRole('row').filter({ hasText: run.id }).textContent();
  expect(row).toContain(title);
  expect(row).toContain(basename(run.repo));
  expect(row).not.toContain('hunter2');

  await page.goto(links.temporal);
  await seen(page, 'Round 0 · worker');
  await seen(page, 'waits for you: see User Metadata');
  await page.getByRole('tab', { name: 'User Metadata' }).click();
  const about = page.locator('iframe').nth(1).contentFrame();
  await seen(about, 'Name the');
  await seen(about, run.repo);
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
  await eventually(state).toContain('agreed');
});

test('the form outlasts a change of mode, the list and a reload, and sends all that it holds', async () => {
  const script = hubo.model.script(oneRound());
  const earlier = await hubo.begin(oneRound());
  const page = await openForm();
  const typed = {
    Task: script.tag,
    Checks: 'test "$API_TOKEN"',
    'Set-up': 'true postgres://me:hunter2@db/shop',
    'Protected paths': 'b/**',
    Variables: 'API_TOKEN=hunter2hunter2',
    'Service 1': 'sleep 600',
    'Test of service 1': 'true',
  };
  for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text);
  await button(page, basename(earlier.repo)).click();
  await field(page, 'Attachments').setInputFiles({
    name: 'spec.txt',
    mimeType: 'text/plain',
    buffer: Buffer.from('Be brief.'),
  });
  await page.getByText('Review code').click();
  await page.getByText('Make a change').click();
  await page.getByRole('link', { name: 'Hubo' }).click();
  await page.locator('a.row').first().waitFor();
  await page.goBack();
  await button(page, 'Remove spec.txt').waitFor();
  await page.reload();
  await button(page, 'Remove spec.txt').waitFor();
  for (const [label, text] of Object.entries(typed)) expect(await field(page, label).inputValue(), label).toBe(text);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('hunter2');

  await button(page, 'Start').click();
  await agreed(page);
  const [{ id, repo }] = await sessionsOf(script.tag);
  expect(repo).toBe(earlier.repo);
  expect(await hubo.service.client.settings(id)).toMatchObject({
    checks: [typed.Checks],
    protect: ['b/**'],
    services: [{ command: 'sleep 600', ready: 'true' }],
  });
  expect(script.heard('worker')).toContain('Be brief.');
  await page.keyboard.press('n');
  expect(await field(page, 'Task').inputValue()).toBe('');
});

test('a start that ends late leaves alone a form that is being filled in anew', async () => {
  const { tag } = hubo.model.script(oneRound());
  const page = await openForm();
  await field(page, 'Task').fill(tag);
  await field(page, 'Repository').fill(makeRepo());
  let arrive: (route: Route) => void;
  const held = new Promise<Route>((resolve) => {
    arrive = resolve;
  });
  await page.route('**/sessions', (route) => arrive(route));
  await button(page, 'Start').click();
  const start = await held;
  await field(page, 'Task').fill('Another task');
  await field(page, 'Checks').fill('make second');
  await start.continue();
  await agreed(page);
  await page.getByRole('link', { name: 'New session' }).click();
  expect(await field(page, 'Task').inputValue()).toBe('Another task');
  expect(await field(page, 'Checks').inputValue()).toBe('make second');
});

test("a second tab does not overwrite the first one's form", async () => {
  const page = await openForm();
  const second = await page.context().newPage();
  await second.goto(page.url());
  await field(second, 'Task').waitFor();
  await field(page, 'Task').fill('From the first tab.');
  await eventually(() => field(second, 'Task').inputValue()).toBe('From the first tab.');
  await field(second, 'Repository').fill('/x');
  await page.reload();
  expect(await field(page, 'Task').inputValue()).toBe('From the first tab.');
});

test("the form refuses a mistake at its field and in the page's words, and takes ~ for the home", async () => {
  const { tag } = hubo.model.script(oneRound());
  const page = await openForm();
  await field(page, 'Task').fill(tag);
  const refuses = async (label: string, text: string, problem: RegExp) => {
    await field(page, label).fill(text);
    await button(page, 'Start').click();
    await seen(page.getByRole('alert'), problem);
    await eventually(() => hasFocus(field(page, label))).toBe(true);
  };
  await refuses('Repository', 'code/shop', /^Must begin with \/ or ~\//);
  await refuses('Repository', '/no/such/shop', /^There is no folder \/no\/such\/shop/);
  await refuses('Repository', scratch(), /is not in a git repository/);
  await field(page, 'Repository').fill(`~/${relative(homedir(), makeRepo())}`);
  await refuses('Limit in dollars', '0', /^Must be more than 0\.$/);
  await field(page, 'Limit in dollars').fill('5');
  await page.keyboard.press('Enter');
  await agreed(page);
  // Only git can tell that a folder is no repository, so that try made a session.
  expect((await sessionsOf(tag)).map(({ status }) => status)).toEqual(['agreed', 'failed']);
});

test('a start whose reply was lost is not paid for twice, even after a reload', async () => {
  const { tag } = hubo.model.script(oneRound());
  const page = await openForm();
  await field(page, 'Task').fill(tag);
  await field(page, 'Repository').fill(makeRepo());
  await loseReply(page, '**/sessions');
  await button(page, 'Start').click();
  await seen(page, 'Hubo did not answer');
  await page.reload();
  await button(page, 'Start').click();
  await agreed(page);
  expect(await sessionsOf(tag)).toHaveLength(1);
});

test('among 60 sessions, one that needs you comes first, a word or a filter finds any, and Back returns to the place', async () => {
  const { id, repo, settles } = await hubo.begin({ worker: [report({ question: { text: 'Tabs or spaces?' } })] });
  await settles('waiting');
  for (let count = 0; count < 60; count++)
    await hubo.service.client.start({
      repo: '/no/such/folder',
      task: `## Background\n\nDoomed ${count}\n\nSee ticket T${count}x.`,
    });
  await eventually(async () => (await hubo.service.client.list({ status: 'running' })).items).toEqual([]);
  const page = await signedIn();
  const titles = () => page.locator('a.row b').allTextContents();
  await seen(page.locator('a.row').first(), 'Tabs or spaces?');
  await seen(region(page, 'Ended'), '/no/such/folder');
  await eventually(() => page.title()).toMatch(/^\(\d\) Sessions · Hubo$/);

  expect(await titles()).not.toContain('Doomed 3');
  await button(page, 'Show older').click();
  const row = page.locator('a.row', { has: page.getByText('Doomed 3', { exact: true }) });
  await row.click();
  await region(page, 'Outcome').waitFor();
  await page.goBack();
  await eventually(() => isInView(row)).toBe(true);
  expect(await hasFocus(row)).toBe(true);

  await page.keyboard.press('/');
  await page.keyboard.type('T17X');
  await eventually(titles).toEqual(['Doomed 17']);
  await page.reload();
  await eventually(titles).toEqual(['Doomed 17']);
  await field(page, 'Status').selectOption('agreed');
  await seen(page, 'No session matches.');
  await page.getByRole('link', { name: 'Hubo' }).click();
  await field(page, 'In repository').selectOption(repo);
  await eventually(() => page.locator('a.row').count()).toBe(1);
  expect(await page.locator('a.row').getAttribute('href')).toContain(id);
});
