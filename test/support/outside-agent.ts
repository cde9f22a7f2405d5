// An agent from outside, played by a test through `POST /play`.
import type { Client } from '../../clients/client.ts';
import type { ScriptedReply } from '../../demo/replies.ts';
import type { Join, PlayAnswer, PlayedCall } from '../../protocol/api/play.ts';
import { until } from './service.ts';

export async function joinAs(client: Client, id: string, side: Join['side'], playsBoth?: boolean) {
  const key = await client.join(id, { side, playsBoth });
  const agent = {
    key,
    step: 0,
    /** Waits for its next move. */
    async move(): Promise<PlayAnswer> {
      const answer = await until('a move', () => client.play(key).then((now) => now.state === 'move' && now));
      agent.step = answer.step;
      return answer;
    },
    async play({ calls }: ScriptedReply): Promise<PlayAnswer> {
      let answer = await client.play(key, { step: agent.step, calls: calls as PlayedCall[] });
      while (answer.state === 'busy') answer = await client.play(key);
      agent.step = answer.step;
      return answer;
    },
  };
  return agent;
}
