// Plays a role of a story through `POST /play`. Like any agent, it sends a request again when its answer was lost.
import type { Client } from '../../clients/client.ts';
import type { ScriptedReply } from '../../demo/replies.ts';
import type { Side } from '../../protocol/ledger/modes.ts';

export type Ask = <T>(question: (client: Client) => Promise<T>) => Promise<T>;

/** Gives how many of its commands were interrupted. */
export async function playOutside(ask: Ask, id: string, side: Side, steps: ScriptedReply[]): Promise<number> {
  const key = await ask((client) => client.join(id, { side }));
  let [played, interruptions] = [0, 0];
  for (let answer = await ask((client) => client.play(key)); answer.state !== 'ended'; ) {
    const { state, step, text } = answer;
    let calls: ScriptedReply['calls'];
    if (state === 'move' && text.includes('This command was interrupted')) {
      interruptions += 1;
      calls = steps[played - 1].calls.slice(-1);
    } else if (state === 'move') calls = steps[played++].calls;
    answer = await ask((client) => client.play(key, { step, calls }));
  }
  return interruptions;
}
