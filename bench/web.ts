// How long the web page takes to show a small session, and one with 200 rounds and a 10,000-line diff.
//   npm run build && npx tsx bench/web.ts
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { clear, report, write } from '../demo/replies.ts';
import { type ScriptOptions, startScriptedModel } from '../demo/scripted-model.ts';
import { startService } from '../test/support/service.ts';
import { launchBrowser } from '../test/web/browser.ts';
import { longSession } from '../test/web/long-session.ts';

const RUNS = 7;
const ROUNDS = 200;

const repo = mkdtempSync(join(tmpdir(), 'hubo-bench-'));
execFileSync('git', ['init', '--quiet', repo]);
writeFileSync(join(repo, 'a.txt'), 'one\n');
const [browser, model] = await Promise.all([launchBrowser(), startScriptedModel()]);
const service = await startService({ model });
const page = await browser.newPage();

try {
  await page.goto(await service.client.signInUrl());
  await page.getByText('Sign out').waitFor();
  console.table({
    '1 round, 1 line': await measure({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] }),
    [`${ROUNDS} rounds, 10,000 lines`]: await measure(longSession(ROUNDS)),
  });
} finally {
  await Promise.all([browser.close(), service.stop(), model.close()]);
  rmSync(repo, { recursive: true });
}

/** The median time of each tab, from the start of a new page load to the first frame that shows all its content. */
async function measure(roles: ScriptOptions): Promise<Record<string, number>> {
  const request = { repo, task: model.script(roles).tag, checks: ['seq 100'], budget: { usd: null } };
  let session = await service.client.start(request);
  while (session.status === 'running') session = await service.client.get(session.id, 60);
  if (session.status !== 'agreed') throw new Error(`It is ${session.status}: ${session.escalation?.question}`);

  const shownBy = {
    exchange: `article[aria-label="Review agent · round ${session.round}"]`,
    ledger: '.stack > .fold, .empty',
    diff: '.line',
    checks: '.stack > .fold',
    cost: `.bar:nth-child(${session.round + 1})`,
  };
  const medians: Record<string, number> = {};
  for (const [tab, selector] of Object.entries(shownBy)) {
    const times: number[] = [];
    while (times.length < RUNS) {
      await page.goto('about:blank');
      await page.goto(`${session.links.web}/${tab}`, { waitUntil: 'commit' });
      times.push(await page.evaluate<number>(timeToPaint(selector)));
    }
    medians[`${tab} ms`] = Math.round(times.sort((a, b) => a - b)[RUNS >> 1] ?? 0);
  }
  return medians;
}

function timeToPaint(selector: string): string {
  return `(async () => {
    do await new Promise(requestAnimationFrame); while (!document.querySelector(${JSON.stringify(selector)}));
    await new Promise(setTimeout);
    return performance.now();
  })()`;
}
