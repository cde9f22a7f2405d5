// What the API serves for one session. It is stored beside a recorded home, and compared after an upgrade.
import type { Client } from '../../clients/client.ts';
import type { Script } from '../../demo/scripted-model.ts';
import type { ExchangeEntry, Session, SessionEvent } from '../../protocol/api/session.ts';

export interface Served {
  session: Session;
  exchange: ExchangeEntry[];
  transcript: string;
  diff: string;
  events: SessionEvent[];
}

export interface Recorded extends Served {
  /** For each role, the places in its script of the replies that have been paid for. */
  paid: Record<string, number[]>;
}

/** The event stream of an unfinished session stays open, so it is read until `eventCount` events or `eventsWaitMs`. */
export async function servedFor(
  client: Client,
  id: string,
  eventsWaitMs: number,
  eventCount?: number,
): Promise<Served> {
  const events: SessionEvent[] = [];
  const timeout = AbortSignal.timeout(eventsWaitMs);
  try {
    for await (const event of client.events(id, undefined, timeout)) if (events.push(event) === eventCount) break;
  } catch (error) {
    if (!timeout.aborted) throw error;
  }
  return {
    session: await client.get(id),
    exchange: await client.exchange(id),
    transcript: await client.transcript(id),
    diff: Buffer.from(await client.diff(id)).toString(),
    events,
  };
}

export function repliesPaid(script: Script): Recorded['paid'] {
  return Object.fromEntries(['worker', 'reviewer', 'critic', 'delegate'].map((role) => [role, script.answered(role)]));
}
