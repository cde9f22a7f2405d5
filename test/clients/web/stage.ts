// The real service, a scripted model and a real browser, for one test file.
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { ScriptOptions } from '../../../demo/scripted-model.ts';
import type { SessionRequest } from '../../../protocol/api/request.ts';
import { useHubo } from '../../support/sessions.ts';
import { launchBrowser } from './browser.ts';

/** The first run on a machine may install a browser. */
const SET_UP_MS = 600_000;

export let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
}, SET_UP_MS);
afterAll(() => browser?.close());

export const hubo = useHubo();

/** A page in a new browser profile. Its test fails if it throws, breaks its policy or asks another site for anything. */
export async function newPage(): Promise<Page> {
  const context = await browser.newContext();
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

export const button = (page: Page, name: string | RegExp): Locator => page.getByRole('button', { name });
export const region = (page: Page, name: string): Locator => page.getByRole('region', { name });
export const tab = (page: Page, name: string): Locator => page.locator('.tabs').getByRole('link', { name });
export const seen = (scope: Page | Locator, text: string | RegExp) => scope.getByText(text).first().waitFor();
export const agreed = (page: Page) => seen(region(page, 'Outcome'), / agree on /);
export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });
