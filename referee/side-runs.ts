// Hubo's runs that go on beside a role's turn. They are no activities of their own: the ledger says which one is due,
// so every step starts it if it is not running, and after a crash the next step starts it again.
import { setTimeout as sleep } from 'node:timers/promises';
import { dueSideRun, type SideRunEnded } from '../protocol/ledger/evidence/side-runs.ts';
import { MODES } from '../protocol/ledger/modes.ts';
import { canHappen } from '../protocol/ledger/record.ts';
import type { RefereeAttempt } from './attempt.ts';
import { runBaseline } from './baseline-run.ts';
import { checkEventOf, checkTarget, verify } from './verification.ts';

/** Long enough for the model call to be sent first, since starting a run keeps this process busy for a moment. */
const START_DELAY_MS = 50;
/** A review that has the checks' results from the start may need one model call less. */
const REVIEW_PATIENCE_MS = 10_000;

const RUNS: Record<
  SideRunEnded['type'],
  { run: (attempt: RefereeAttempt, key: string) => Promise<SideRunEnded>; doing: string }
> = {
  baselineRan: { run: runBaseline, doing: 'running the checks on the baseline' },
  targetChecked: { run: checkTarget, doing: 'running the checks on the target' },
  verified: { run: verify, doing: 'running the last set-up and the cross-check' },
};

/** By session id. */
const running = new Map<string, { amendments: number; done: Promise<void>; stop: AbortController }>();

/** Starts what is due, without waiting for it. An error is left for `finishSideRuns` to meet again. */
export async function startSideRuns(attempt: RefereeAttempt, isFirstCall: boolean): Promise<void> {
  if (!dueSideRun(attempt.ledger)) return;
  const start = (): Promise<void> => runningOf(attempt).catch(() => {});
  if (MODES[attempt.ledger.mode].gatesOnChecks || !isFirstCall) return void setTimeout(start, START_DELAY_MS).unref();
  await Promise.race([start(), sleep(REVIEW_PATIENCE_MS, undefined, { ref: false })]);
  await attempt.refresh();
}

/** Resolves when the ledger has every result that is due. */
export async function finishSideRuns(attempt: RefereeAttempt): Promise<void> {
  if (dueSideRun(attempt.ledger)) await attempt.refresh();
  for (let due = dueSideRun(attempt.ledger); due; due = dueSideRun(attempt.ledger)) {
    await Promise.all([runningOf(attempt), attempt.show('hubo', RUNS[due.type].doing)]);
    await attempt.refresh();
  }
}

function runningOf(attempt: RefereeAttempt): Promise<void> {
  const { id, ledger } = attempt;
  const { amendments } = ledger.counts;
  const known = running.get(id);
  if (known && known.amendments >= amendments) return known.done;
  // Its result would be dropped, and the user may have amended the checks because one of them hangs.
  known?.stop.abort();
  const stop = new AbortController();
  const done = attempt.beside(runAllDue, stop.signal).finally(() => {
    if (running.get(id)?.done === done) running.delete(id);
  });
  running.set(id, { amendments, done, stop });
  return done;
}

async function runAllDue(attempt: RefereeAttempt): Promise<void> {
  for (let due = dueSideRun(attempt.ledger); due; due = dueSideRun(attempt.ledger)) {
    const event = await RUNS[due.type].run(attempt, due.key);
    await attempt.change((draft) => {
      const { ledger } = draft.state;
      if (!canHappen(ledger, event)) return;
      const runs = event.type === 'verified' ? event.reruns : event.type === 'targetChecked' ? event.runs : [];
      for (const run of runs) draft.emit(checkEventOf(run, ledger.round));
      draft.record(event);
    });
  }
}
