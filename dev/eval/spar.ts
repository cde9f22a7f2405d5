// Takes one case through one session. It starts with a budget of no rounds, so the session pauses after the
// author's first report, for as long as it takes to record it; then the limit is lifted.

import { setTimeout as sleep } from 'node:timers/promises';
import { retryThroughOutage } from '../../clients/cli/session/retry.ts';
import { ApiError, type Client } from '../../clients/client.ts';
import type { SessionRequest } from '../../protocol/api/request.ts';
import type { Escalation, Session } from '../../protocol/api/session.ts';
import { hasEnded } from '../../protocol/api/status.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import type { Case } from './cases.ts';
import type { Run } from './run.ts';
import type { Sparring, Stage } from './stage.ts';

/** The case has no result yet, for a reason that a person must look at. */
export class Unfinished extends Error {
  constructor(readonly session: Session) {
    super(`unfinished. ${session.failure?.message ?? session.escalation?.question} ${session.links.web}`);
  }
}

const NO_HELP = 'Nobody is here to answer. Decide from the task and the code, and say what you assumed.';
const WAIT_SECONDS = 30;
const PAUSE_MS = 100;

export async function spar(one: Case, run: Run, client: Client): Promise<Sparring> {
  const request = requestOf(one, await run.repository(one), run);
  let session = await retryThroughOutage(() => client.start(request, run.keyOf(one)));
  const { id } = session;
  // A block that an earlier run met is tried again: its cause may have been fixed since.
  const earlierEscalationId = session.escalation?.id;
  const firstStage = () => [run.firstStage(one)].find((stage) => stage?.sessionId === id);

  async function answer({ id: escalationId, kind }: Escalation): Promise<unknown> {
    if (kind === 'question') return client.decide(id, { escalationId, text: NO_HELP });
    if (kind === 'blocked') {
      if (escalationId !== earlierEscalationId) throw new Unfinished(session);
      return client.decide(id, { escalationId });
    }
    if (kind === 'stalemate' || session.budget.rounds !== 0 || session.round === 0) return client.cancel(id);
    if (!firstStage()) await run.saveFirstStage(one, await stageOf(session, client));
    return client.decide(id, { escalationId, budget: { rounds: null } });
  }

  while (!hasEnded(session.status)) {
    const { escalation } = session;
    if (escalation) {
      await retryThroughOutage(() => answer(escalation)).catch(ignoreConflict);
      await sleep(PAUSE_MS);
    }
    session = await retryThroughOutage(() => client.get(id, WAIT_SECONDS));
  }
  if (session.status === 'failed') throw new Unfinished(session);
  const last = await retryThroughOutage(() => stageOf(session, client));
  // With no first stage, the budget ran out before the first report, and the author did all the work there is.
  return { session, first: firstStage() ?? last, last };
}

/** A session may still show an escalation for a moment after it was answered or cancelled. */
function ignoreConflict(error: unknown): void {
  if (!(error instanceof ApiError && error.problem.status === 409)) throw error;
}

function requestOf(one: Case, repo: string, { settings: { usd, engines } }: Run): SessionRequest {
  const ofMode = one.mode === 'implement' && { checks: one.checks, deliver: 'none' as const };
  return { mode: one.mode, repo, task: one.task, setup: one.setup, engines, budget: { usd, rounds: 0 }, ...ofMode };
}

async function stageOf({ id, mode, usage, findings }: Session, client: Client): Promise<Stage> {
  return {
    sessionId: id,
    usd: usage.usd,
    diff: MODES[mode].delivers ? Buffer.from(await client.diff(id)).toString('base64') : '',
    findings: findings.filter(({ status }) => status === 'open'),
  };
}
