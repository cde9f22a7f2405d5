// Takes a case through a session, one round at a time. Each pause between rounds lasts as long as it takes to record
// the work, so the arms are moments of the same attempt.

import { setTimeout as sleep } from 'node:timers/promises';
import { retryThroughOutage } from '../../clients/cli/session/retry.ts';
import { ApiError, type Client } from '../../clients/client.ts';
import { EXTERNAL } from '../../protocol/api/play.ts';
import type { SessionRequest } from '../../protocol/api/request.ts';
import type { Escalation, Session } from '../../protocol/api/session.ts';
import { hasEnded } from '../../protocol/api/status.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import type { Database } from '../../store/database/tables.ts';
import type { Case } from './cases.ts';
import { effortOf } from './effort.ts';
import type { History } from './history.ts';
import { callPlayers, dismissPlayers } from './players.ts';
import type { Result, Stage } from './results.ts';
import { load, type Run, save } from './run.ts';

/** The case has no result yet, for a reason that a person must look at. */
export class Unfinished extends Error {
  readonly blocksEveryCase: boolean;

  constructor({ status, failure, escalation, links, usage, engines }: Session) {
    super(`${failure?.message ?? escalation?.question} ${links.web}`);
    this.blocksEveryCase = status === 'waiting' && usage.requests === 0 && engines.author !== EXTERNAL;
  }
}

export interface Ring {
  run: Run;
  client: Client;
  db: Database;
}

const NO_HELP = 'Nobody is here to answer. Decide from the task and the code, and say what you assumed.';
const WAIT_SECONDS = 30;
const PAUSE_MS = 250;

export async function spar(one: Case, history: History, ring: Ring): Promise<Result> {
  const { author, challenger, usd, solo } = ring.run.settings;
  const request: SessionRequest = {
    mode: one.mode,
    repo: await ring.run.repository(one, history),
    ...(await history.commands()),
    ...(one.mode === 'implement' ? { task: one.task, deliver: 'none' } : { target: { commit: one.commit } }),
    engines: { author, challenger },
    budget: { usd, rounds: 0 },
  };
  // A reviewer has the checks' results before its first report, so it is alone only in a session that has none.
  const [{ session, first, checked, loop }, alone] = await Promise.all([
    play(one, request, false, ring),
    one.mode === 'review' && solo ? play(one, { ...request, checks: [] }, true, ring) : undefined,
  ]);
  const arms = { alone: one.mode === 'implement' ? first : alone?.first, checked, loop };
  return { link: session.links.web, agreed: session.status === 'agreed', rounds: session.round, arms };
}

/** `first` is the work after the author's first report, and `checked` as it first reached the challenger. */
type Stages = Record<'first' | 'checked' | 'loop', Stage>;

async function play(
  one: Case,
  request: SessionRequest,
  isSolo: boolean,
  ring: Ring,
): Promise<Stages & { session: Session }> {
  const { run, client } = ring;
  const suffix = isSolo ? '.solo' : '';
  const sides: Side[] = isSolo ? ['author'] : ['author', 'challenger'];
  let session = await retryThroughOutage(() => client.start(request, run.keyOf(one) + suffix));
  const { id } = session;
  const file = run.at(one, `stages-${id}.json`);
  // A block that an earlier run met is tried again: its cause may have been fixed since.
  const earlierEscalationId = session.escalation?.id;

  async function record(): Promise<Stages> {
    const { hasChallengerPlayed, ...now } = await stageOf(session, ring);
    const { first = now, checked = now } = load<Stages>(file) ?? {};
    const stages = { first, checked: hasChallengerPlayed ? checked : now, loop: now };
    await save(file, stages);
    return stages;
  }

  async function answer({ id: escalationId, kind, cause, suggestedBudget }: Escalation): Promise<unknown> {
    if (kind === 'question') return client.decide(id, { escalationId, text: NO_HELP });
    // A player may be started long after its key was printed, and its first call resumes the session.
    if (cause.kind === 'agent_absent') return sleep(4 * PAUSE_MS);
    if (kind === 'blocked') {
      if (escalationId !== earlierEscalationId) throw new Unfinished(session);
      return client.decide(id, { escalationId });
    }
    const isBetweenRounds = Object.keys(suggestedBudget).join() === 'rounds';
    if (!isBetweenRounds || isSolo || session.round > run.settings.rounds) return client.cancel(id);
    // Once the decision is on its way the work may move on, and what was recorded before it stands.
    if (!session.decisionPending) await record();
    return client.decide(id, { escalationId, budget: { rounds: session.round } });
  }

  if (!hasEnded(session.status)) await callPlayers(session, one.id + suffix, sides, run, client).catch(ignoreConflict);
  while (!hasEnded(session.status)) {
    const { escalation } = session;
    if (escalation) {
      await retryThroughOutage(() => answer(escalation)).catch(ignoreConflict);
      await sleep(PAUSE_MS);
    }
    session = await retryThroughOutage(() => client.get(id, WAIT_SECONDS));
  }
  await dismissPlayers(session, one.id + suffix, sides, run);
  if (session.status === 'failed') throw new Unfinished(session);
  await save(run.at(one, `transcript${suffix}.md`), await retryThroughOutage(() => client.transcript(id)));
  return { session, ...(await retryThroughOutage(record)) };
}

/** A session may still show an escalation for a moment after it was answered or cancelled. */
function ignoreConflict(error: unknown): void {
  if (!(error instanceof ApiError && error.problem.status === 409)) throw error;
}

async function stageOf(
  { id, mode, usage, findings }: Session,
  { client, db }: Ring,
): Promise<Stage & { hasChallengerPlayed: boolean }> {
  return {
    ...(await effortOf(db, id)),
    usd: usage.usd,
    diff: MODES[mode].delivers ? Buffer.from(await client.diff(id)).toString('base64') : '',
    findings: findings.filter(({ status }) => status === 'open'),
  };
}
