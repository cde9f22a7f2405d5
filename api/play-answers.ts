// What `POST /play` answers. It is made from the role's stored conversation, so it is the same each time it is asked for.

import type { PlayAnswer } from '../protocol/api/play.ts';
import { hasEnded } from '../protocol/api/status.ts';
import type { Side } from '../protocol/ledger/modes.ts';
import { statusOf } from '../protocol/ledger/phases.ts';
import { hideSecrets, secretsOf } from '../protocol/secrets.ts';
import { imagesOf, messagesText, promptText } from '../protocol/text/moves.ts';
import { agentOf } from '../store/access/joined-agents.ts';
import { hashOf } from '../store/claims.ts';
import { readMessages, readPrompt } from '../store/conversations.ts';
import { currentMove, type Move, type SessionState } from '../store/state.ts';
import type { Store } from '../store/store.ts';

/** The move that this side's agent may answer now. */
export function offeredMove(state: SessionState, side: Side): Move | undefined {
  const move = currentMove(state);
  const { escalation } = state.ledger;
  const isOpen = !escalation || escalation.cause.kind === 'agent_absent';
  return isOpen && move?.side === side && move.status === 'offered' ? move : undefined;
}

export function standingOf(state: SessionState, side: Side): PlayAnswer['state'] {
  const { ledger } = state;
  if (hasEnded(statusOf(ledger))) return 'ended';
  if (offeredMove(state, side)) return 'move';
  const isItsTurn = ledger.phase === side && ledger.terms.engines[side] === agentOf(state, side).engine;
  return isItsTurn && (!ledger.escalation || ledger.claim) ? 'busy' : 'idle';
}

/** `hasPlayed` says that the agent waits for the results of its calls, which it gets even if they ended its turn. */
export async function answerOf(
  store: Store,
  id: string,
  state: SessionState,
  side: Side,
  hasPlayed: boolean,
): Promise<PlayAnswer> {
  const { keyHash, step, playedSeq, engine } = agentOf(state, side);
  const conversation = { session_id: id, id: side };
  const mark = hashOf([keyHash, step]).slice(0, 6);
  const standing = standingOf(state, side);
  const move = offeredMove(state, side);
  if (!move) {
    // Once another engine plays this side, later results are not this agent's to read.
    const isStillItsSide = engine === state.ledger.terms.engines[side];
    const since =
      hasPlayed && isStillItsSide && standing !== 'busy' && playedSeq
        ? await readMessages(store.db, conversation, playedSeq)
        : [];
    const results = since.filter(({ role }) => role === 'result');
    return { state: standing, step, text: messagesText(results, mark) };
  }

  const messages = (await readMessages(store.db, conversation, move.fromSeq)).slice(0, move.toSeq - move.fromSeq);
  const images = imagesOf(messages);
  // An earlier agent's calls are the only part that has not been redacted.
  const shown = await Promise.all(
    messages.map((message) =>
      message.role === 'model' ? store.redact(hideSecrets(message, secretsOf(state.ledger.terms))) : message,
    ),
  );
  const parts = [messagesText(shown, mark)];
  if (move.promptHash) {
    const { system, tools } = await readPrompt(store.db, move.promptHash);
    parts.unshift(promptText(system, tools));
  }
  return { state: 'move', step, text: parts.join('\n\n'), ...(images.length > 0 && { images }) };
}
