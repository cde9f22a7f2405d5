// A check that failed and now passes was either mended or lucky. Running it once more where it failed tells which.
import { failuresToRetry } from '../../protocol/ledger/evidence/checks.ts';
import type { CheckFailure, Retry } from '../../protocol/ledger/evidence/doubts.ts';
import { checkCommands } from '../../protocol/ledger/ledger.ts';
import type { RefereeAttempt } from '../attempt.ts';
import { judged, nullIfSetupFailed, patienceOf, withReferee } from '../clean-runs.ts';

export async function retryFailures(attempt: RefereeAttempt): Promise<Retry[]> {
  const retries: Retry[] = [];
  for (const failure of failuresToRetry(attempt.ledger)) {
    retries.push({ failure, passed: (await hasTrees(attempt, failure)) && (await passesThere(attempt, failure)) });
  }
  return retries;
}

/** A git store that was lost and made again has only the trees that open findings need. */
function hasTrees({ workspace }: RefereeAttempt, { tree, setUpOn = tree }: CheckFailure): Promise<boolean> {
  return Promise.all([tree, setUpOn].map((one) => workspace.files(one, ['hubo.json']))).then(
    () => true,
    () => false,
  );
}

async function passesThere(attempt: RefereeAttempt, { command, tree, setUpOn }: CheckFailure): Promise<boolean> {
  const { ledger } = attempt;
  const all = checkCommands(ledger);
  const run = await withReferee(attempt, async (referee) => {
    if (setUpOn) await referee.reset({ tree: setUpOn, freshSetup: true });
    const ground = { tree, freshSetup: !setUpOn, seconds: patienceOf(ledger) };
    return referee.runLastCheck(ground, all.slice(0, all.indexOf(command) + 1));
  }).catch(nullIfSetupFailed);
  return run !== null && judged(ledger, run).passed;
}
