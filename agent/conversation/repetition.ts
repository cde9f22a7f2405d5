// Notices a role that is stuck: it makes the same calls and gets the same results, or goes to and fro between two sets.
import type { Message } from '../../protocol/conversation.ts';
import { Blocked } from '../../service/errors.ts';
import type { Conversation } from './conversation.ts';

const REPEATS_BEFORE_REMINDER = 3;
const STEPS_BEFORE_BLOCK = 10;
const PERIODS = [1, 2];
const REMINDER =
  'You are repeating the same calls and getting the same results. Another try will not change them. Find the cause, ' +
  'take another way, or report what is in your way.';

/** Before a model call. It reminds the role, or throws `Blocked`. */
export function stopRepetition(conversation: Conversation): void {
  const { state, messages, role } = conversation;
  const steps = latestSteps(messages.slice(Math.max((state.repetitionFrom ?? 0) - state.firstSeq, 0)));
  for (const period of PERIODS) {
    const firstOther = steps.findIndex((step, at) => at >= period && step !== steps[at - period]);
    const length = firstOther < 0 ? steps.length : firstOther;
    if (length >= STEPS_BEFORE_BLOCK) throw new Blocked({ kind: 'role_stuck', role, steps: length });
    if (length === period * REPEATS_BEFORE_REMINDER && steps.slice(1, period).every((step) => step !== steps[0])) {
      if (messages.at(-1)?.role === 'result') conversation.tell(REMINDER);
    }
  }
}

/** Each reply's calls with their results, as text that can be compared. The latest is first. */
function latestSteps(messages: Message[]): string[] {
  const steps: string[] = [];
  let results: string[] = [];
  for (const message of messages.toReversed()) {
    if (steps.length === STEPS_BEFORE_BLOCK || (message.role === 'user' && message.beginsTurn)) break;
    if (message.role === 'result') results.push(message.result.text);
    if (message.role !== 'model') continue;
    steps.push(JSON.stringify([message.calls.map(({ name, input }) => [name, input]), results]));
    results = [];
  }
  return steps;
}
