import type { Page } from 'playwright-core';
import type { Session } from '../../../protocol/api/session.ts';
import { type Figures, percentile } from './rig.ts';

const RUNS = 5;

/** The median time of each tab, from the start of a new page load to the first frame that shows all its content. */
export async function timesOfTabs(page: Page, session: Session): Promise<Figures> {
  const shownBy = {
    exchange: `article[aria-label="Review agent · round ${session.round}"]`,
    ledger: '.stack > .fold, .empty',
    diff: '.line',
    checks: '.stack > .fold',
    cost: `.bar:nth-child(${session.round + 1})`,
  };
  const medians: Figures = {};
  for (const [tab, selector] of Object.entries(shownBy)) {
    const times: number[] = [];
    while (times.length < RUNS) {
      await page.goto('about:blank');
      await page.goto(`${session.links.web}/${tab}`, { waitUntil: 'commit' });
      times.push(await page.evaluate<number>(timeToPaint(selector)));
    }
    medians[tab] = percentile(times);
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
