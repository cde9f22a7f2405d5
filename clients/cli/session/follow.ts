// Shows a session's exchange as it grows, and has its escalations answered.
import { randomUUID } from 'node:crypto';
import type { Decision } from '../../../protocol/api/request.ts';
import type { Escalation, Session } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { asPlainText, quote } from '../../../protocol/text/formats/transcript.ts';
import { ApiError, type Client } from '../../client.ts';
import { print } from '../terminal/layout.ts';
import { printEntry } from '../terminal/reports.ts';
import { ownsKeyboard, Typing } from '../terminal/typing.ts';
import { ProgressView, planOf } from './progress.ts';
import { retryThroughOutage } from './retry.ts';

/** `leave` stops following, and the session goes on waiting. */
export type Answer = Omit<Decision, 'escalationId'> | 'cancel' | 'leave';

export interface FollowOptions {
  /** Without it, following ends at the first escalation. It must reject when the signal aborts. */
  answer?: (escalation: Escalation, signal: AbortSignal) => Promise<Answer>;
  /** Called once the service has taken an answer, with the session as it was while it waited. */
  onDecided?: (session: Session, decision: Omit<Decision, 'escalationId'>) => void;
  /** How many entries the user has already seen. */
  shownEntries?: number;
  /** Whether a line that is typed at the terminal meanwhile is sent as a note. */
  takesNotes?: boolean;
  /** Stops following, and leaves the session as it is. */
  signal: AbortSignal;
}

const POLL_SECONDS = 1;

/** Returns when the session has ended or waits for an answer that will not come. */
export async function follow(
  client: Client,
  session: Session,
  { answer, onDecided, shownEntries = 0, takesNotes, signal }: FollowOptions,
): Promise<Session> {
  const { id } = session;
  const progress = new ProgressView();
  let latest = session;
  let toldPlan: string | undefined;
  let sending = Promise.resolve();
  const typing =
    takesNotes && progress.isLive && ownsKeyboard() && !hasEnded(session.status)
      ? new Typing(
          (draft) => progress.showDraft(draft),
          (text) => {
            sending = sending.then(() => sendNote(client, id, text, signal));
          },
        )
      : undefined;
  if (typing) print(process.stderr, 'Type a note and press Enter to steer the roles. Ctrl-C detaches.\n');

  async function stopProgress(): Promise<void> {
    const draft = typing?.stop();
    progress.hide();
    if (draft) print(process.stderr, `This note was not sent:\n${quote(draft, asPlainText)}\n`);
    await sending;
  }

  async function showEntries(waitSeconds?: number): Promise<void> {
    const entries = await retryThroughOutage(() => client.exchange(id, shownEntries, waitSeconds, signal), signal);
    for (const entry of entries) printEntry(process.stderr, entry);
    shownEntries += entries.length;
  }

  async function showUntilSettled(): Promise<void> {
    for (;;) {
      latest = await retryThroughOutage(() => client.get(id, undefined, signal), signal);
      if (latest.status !== 'running' && !latest.decisionPending) break;
      const plan = shownEntries || (toldPlan && !latest.foundChecks) ? toldPlan : planOf(latest);
      if (plan && plan !== toldPlan) print(process.stderr, `${plan}\n`);
      toldPlan = plan;
      typing?.start();
      progress.update(latest);
      await showEntries(POLL_SECONDS);
    }
    await stopProgress();
    await showEntries();
  }

  try {
    for (;;) {
      await showUntilSettled();
      const { escalation } = latest;
      if (hasEnded(latest.status) || !escalation || !answer) break;
      const given = await unlessAnsweredElsewhere(client, latest, signal, (asking) => answer(escalation, asking));
      if (given === 'leave') break;
      const isTaken = given && (await deliver(client, id, escalation.id, given, signal));
      if (isTaken && given !== 'cancel') onDecided?.(latest, given);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await stopProgress();
  }
  return latest;
}

async function sendNote(client: Client, id: string, text: string, signal: AbortSignal): Promise<void> {
  const key = randomUUID();
  await retryThroughOutage(() => client.note(id, text, key), signal).catch((error: Error) => {
    print(process.stderr, `This note was not sent. ${asPlainText(error.message)}\n${quote(text, asPlainText)}\n`);
  });
}

/** The web page, Temporal's Web UI or another terminal may answer first. The prompt is then closed. */
async function unlessAnsweredElsewhere(
  client: Client,
  { id, escalation }: Session,
  detaching: AbortSignal,
  ask: (signal: AbortSignal) => Promise<Answer>,
): Promise<Answer | undefined> {
  const asking = new AbortController();
  const signal = AbortSignal.any([detaching, asking.signal]);
  const checkIfAnswered = async (): Promise<void> => {
    const now = await client.get(id, undefined, signal).catch(() => undefined);
    if (now && now.escalation?.id !== escalation?.id) asking.abort();
  };
  const timer = setInterval(checkIfAnswered, POLL_SECONDS * 1000);
  try {
    return await ask(signal);
  } catch (error) {
    if (!asking.signal.aborted) throw error;
    console.error('That was settled elsewhere.');
    return undefined;
  } finally {
    clearInterval(timer);
    asking.abort();
    console.error();
  }
}

/** Gives whether the service took the answer. If not, this says why, and the question comes again. */
async function deliver(
  client: Client,
  id: string,
  escalationId: string,
  answer: Exclude<Answer, 'leave'>,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    await retryThroughOutage(
      () => (answer === 'cancel' ? client.cancel(id) : client.decide(id, { escalationId, ...answer })),
      signal,
    );
    return true;
  } catch (error) {
    if (!(error instanceof ApiError && [400, 409, 422].includes(error.problem.status))) throw error;
    print(process.stderr, `${asPlainText(error.message)}\n`);
    return false;
  }
}
