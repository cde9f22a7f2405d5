// The commands that change a session.

import { randomUUID } from 'node:crypto';
import type { Decision } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { ApiError } from '../../client.ts';
import type { OutputFlags, TermFlags } from '../commands/options.ts';
import { CommandError, EXIT } from '../exit.ts';
import { canAsk, prompter } from '../terminal/prompt.ts';
import { oneLine, printJson } from '../terminal/style.ts';
import { dismissFindings } from './dismiss.ts';
import { open } from './find.ts';
import { argumentOrInput } from './input.ts';
import { printNextSteps } from './next-steps.ts';
import { prepareToRemember } from './remember.ts';
import { budgetOf, termsOf, unlessEmpty } from './request.ts';
import { retryThroughOutage } from './retry.ts';
import { watchSession } from './watch.ts';

interface DecideFlags extends TermFlags, OutputFlags {
  uphold?: string[];
  dismiss?: string[];
  escalation?: string;
  watch?: boolean;
}

const CANCEL_WAIT_SECONDS = 10;

export async function decide(id: string, argument: string | undefined, flags: DecideFlags): Promise<void> {
  if (flags.sarif && !flags.watch) throw new CommandError('--sarif needs --watch.');
  if (flags.post && !flags.watch) throw new CommandError('--post needs --watch.');
  const text = argument === undefined ? undefined : await argumentOrInput(argument);
  const { client, session } = await open(id);
  const escalationId = flags.escalation ?? session.escalation?.id;
  if (escalationId === undefined) {
    if (!MODES[session.mode].delivers && session.status === 'agreed' && flags.dismiss && !flags.uphold) {
      return dismissFindings(client, session, flags.dismiss, { ...flags, reason: text });
    }
    throw new CommandError(`Session ${session.id} waits for no decision: its status is ${session.status}.`);
  }
  const rulings = (['uphold', 'dismiss'] as const).flatMap((ruling) =>
    (flags[ruling] ?? []).map((id) => ({ id, ruling })),
  );
  const decision: Decision = {
    escalationId,
    text,
    rulings: unlessEmpty(rulings),
    budget: budgetOf(flags),
    amend: unlessEmpty(termsOf(flags)),
  };

  const remember = flags.remember ? prepareToRemember(session, decision) : undefined;
  const shownEntries = flags.watch ? (await client.exchange(session.id)).length : 0;
  const decided = await retryThroughOutage(() => client.decide(session.id, decision));
  remember?.();
  // `--remember` was for this decision, and not for those that follow.
  if (flags.watch) return watchSession(client, decided, { ...flags, remember: false }, { shownEntries });
  if (decided.escalation?.id === escalationId) {
    return confirm(decided, flags, 'The decision is stored. The session will take it once a worker is running.');
  }
  confirm(decided, flags, 'Decided.');
  printNextSteps(decided);
}

export async function note(id: string, argument: string, flags: OutputFlags): Promise<void> {
  const text = await argumentOrInput(argument);
  const { client, session } = await open(id);
  const key = randomUUID();
  confirm(
    await retryThroughOutage(() => client.note(session.id, text, key)),
    flags,
    'The role at work sees the note in its next call, and the other at its next turn.',
  );
}

export async function apply(id: string, flags: OutputFlags): Promise<void> {
  const { client, session } = await open(id);
  const applied = await client.apply(session.id).catch((error) => {
    const conflicts = error instanceof ApiError && error.problem.code === 'apply_conflict';
    throw conflicts ? new CommandError(error.message, EXIT.notDelivered) : error;
  });
  const earlier = applied.restoredEarlier
    ? ' That also wrote the earlier changes that it builds on, which had been undone.'
    : '';
  confirm(applied, flags, `Applied to ${oneLine(applied.repo ?? '')}.${earlier}`);
}

export async function cancel(id: string, flags: OutputFlags): Promise<void> {
  const { client, session } = await open(id);
  await client.cancel(session.id);
  const latest = await client.get(session.id, CANCEL_WAIT_SECONDS);
  if (!hasEnded(latest.status)) return confirm(latest, flags, `Session ${latest.id} is being cancelled.`);
  confirm(latest, flags, `Session ${latest.id} has ended: ${latest.status}.`);
  printNextSteps(latest);
}

export async function remove(id: string, { yes }: { yes?: boolean }): Promise<void> {
  const { client, session } = await open(id);
  if (!yes && canAsk() && hasEnded(session.status)) {
    console.error(`${session.id}: ${oneLine(session.title)}`);
    if (MODES[session.mode].delivers && !session.result?.branch && session.status !== 'failed')
      console.error(`It has no branch, so any work that is not applied is lost. \`hubo diff ${session.id}\` shows it.`);
    const answer = await prompter().line('Delete its diff, transcript and all other data? (y/N)');
    if (!/^y(es)?$/i.test(answer)) throw new CommandError('Nothing was deleted.', EXIT.failed);
  }
  await client.delete(session.id);
  console.error(`Deleted session ${session.id}.`);
}

function confirm(session: Session, flags: OutputFlags, message: string): void {
  if (flags.json) printJson(session);
  console.error(message);
}
