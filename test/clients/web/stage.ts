// The real service, a scripted model and a real browser, for one test file.
import { readFileSync } from 'node:fs';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import type { ScriptOptions } from '../../../demo/scripted-model.ts';
import type { SessionRequest } from '../../../protocol/api/request.ts';
import { useHubo } from '../../support/sessions.ts';
import { launchBrowser } from './browser.ts';

/** The first run on a machine may install a browser. */
const SET_UP_MS = 600_000;
/** A browser beside a service is slow on a busy machine. Only a test that fails waits this long. */
const WAIT_MS = 90_000;
vi.setConfig({ testTimeout: 3 * WAIT_MS });

export let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
}, SET_UP_MS);
afterAll(() => browser?.close());

export const hubo = useHubo();

/** A page in a new browser profile. Its test fails if it throws, breaks its policy or asks another site for anything. */
export async function newPage(): Promise<Page> {
  const context = await browser.newContext();
  context.setDefaultTimeout(WAIT_MS);
  const faults: string[] = [];
  context.on('weberror', (error) => faults.push(error.error().message));
  context.on('console', (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== hubo.service.url) faults.push(`It asked for ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

export async function signedIn(sessionId?: string): Promise<Page> {
  const page = await newPage();
  await page.goto(await hubo.service.client.signInUrl(sessionId));
  await button(page, 'Sign out').waitFor();
  return page;
}

/** Starts a session, and shows it. */
export async function openSession(roles: ScriptOptions, request?: SessionRequest) {
  const script = await hubo.begin(roles, request);
  return { script, id: script.id, repo: script.repo, page: await signedIn(script.id) };
}

export const button = (scope: Page | Locator, name: string | RegExp): Locator => scope.getByRole('button', { name });
export const region = (page: Page, name: string): Locator => page.getByRole('region', { name });
export const tab = (page: Page, name: string): Locator => page.locator('.tabs').getByRole('link', { name });
export const seen = (scope: Page | Locator, text: string | RegExp) => scope.getByText(text).first().waitFor();
export const agreed = (page: Page) => seen(region(page, 'Outcome'), / agree on /);
export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: WAIT_MS });
export const field = (page: Page, label: string): Locator => page.getByLabel(label, { exact: true });
export const hasFocus = (control: Locator) => control.evaluate((element) => element === document.activeElement);

/** Whether its middle is on the screen, with nothing over it. */
export function isInView(locator: Locator): Promise<boolean> {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

/** The file that a button saves. */
export async function saved(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return readFileSync(await download.path(), 'utf8');
}

/** The next such request reaches the service, and its reply is lost. */
export function loseReply(page: Page, url: string): Promise<unknown> {
  return page.route(url, (route) => route.fetch().then(() => route.abort()), { times: 1 });
}
