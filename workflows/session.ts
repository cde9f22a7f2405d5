// A session: the author and the challenger take turns until they agree, or the user is needed.
import {
  CancellationScope,
  ChildWorkflowFailure,
  continueAsNew,
  isCancellation,
  TerminatedFailure,
} from '@temporalio/workflow';
import { nextStep, type Outline, type Step } from '../protocol/ledger/outline.ts';
import { historyIsLong, named } from './activities.ts';
import { show } from './details.ts';
import { Inbox } from './inbox.ts';
import { announce } from './notify.ts';
import { runTurn } from './turn.ts';

/** Its only input is an id: the store says where the session stands, after a reset or the loss of history too. */
export async function huboSession(sessionId: string, expectedEscalationId?: string): Promise<Outline['phase']> {
  const inbox = new Inbox(sessionId, expectedEscalationId);
  try {
    return await runSteps(sessionId, inbox, await named('Load the session').load(sessionId));
  } catch (error) {
    if (!wasCancelledOrTerminated(error)) throw error;
    // The cancel comes too late if the two have agreed, and then the delivery is finished.
    return CancellationScope.nonCancellable(async () =>
      runSteps(sessionId, inbox, await named('Cancel').cancel(sessionId)),
    );
  }
}

async function runSteps(sessionId: string, inbox: Inbox, start: Outline): Promise<Outline['phase']> {
  let outline = start;
  for (;;) {
    outline = await inbox.drain(outline);
    show(outline, inbox.lastIgnored);
    const step = nextStep(outline);
    if (step.kind === 'decide' || step.kind === 'end') await announce(sessionId, outline);
    if (step.kind === 'end') return outline.phase;
    if (historyIsLong() && inbox.isEmpty()) await continueAsNew<typeof huboSession>(sessionId, inbox.expectedId);
    outline = await runStep(sessionId, step, outline, inbox);
  }
}

async function runStep(sessionId: string, step: Step, outline: Outline, inbox: Inbox): Promise<Outline> {
  switch (step.kind) {
    case 'prepare':
      return named('Take the baseline').prepare(sessionId);
    case 'queue':
      return named('Wait in the queue').admit(sessionId);
    case 'turn':
      return runTurn({ sessionId, turn: outline.turn, conversation: step.side }, step.name);
    case 'check':
      return named(step.name).check(sessionId);
    case 'decide':
      await inbox.arrival(`Round ${outline.round} · waits for you: see User Metadata`);
      return outline;
    case 'deliver':
      return named('Deliver').deliver(sessionId);
    case 'cancel':
      return named('Cancel').cancel(sessionId);
    case 'end':
      return outline;
  }
}

function wasCancelledOrTerminated(error: unknown): boolean {
  if (isCancellation(error) || error instanceof TerminatedFailure) return true;
  return error instanceof ChildWorkflowFailure && wasCancelledOrTerminated(error.cause);
}
