// Holds a tool call until its session has something to tell, and keeps the host informed meanwhile.
import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import type { ExchangeEntry, Session } from '../../protocol/api/session.ts';
import { asPlainText } from '../../protocol/text/formats/transcript.ts';
import type { Client } from '../client.ts';
import { awaitedSubagent, hasSubagents } from './subagents.ts';

const PROGRESS_SECONDS = 3;
const LOOK_EVERY_MS = 500;

export interface News {
  session: Session;
  entries: ExchangeEntry[];
}

export async function waitForNews(
  client: Client,
  { id, after, woken, deadlineMs }: { id: string; after: number; woken?: number; deadlineMs: number },
  { signal, _meta, sendNotification }: RequestHandlerExtra<ServerRequest, ServerNotification>,
): Promise<News> {
  let [progress, toldMs] = [0, 0];
  for (;;) {
    // The session is read first, so one that has stopped never comes without its last reports.
    const session = await client.get(id, undefined, signal);
    const entries = await client.exchange(id, after, undefined, signal);
    const isUnderWay = session.status === 'running' || session.decisionPending;
    const awaited = session.escalation ? undefined : awaitedSubagent(session);
    // Each answer costs the host a model call, so one with subagents gets the reports when it has one to wake.
    const hasNews = hasSubagents(session) ? awaited && awaited.turn !== woken : entries.length > 0;
    if (hasNews || !isUnderWay || Date.now() >= deadlineMs) return { session, entries };

    const progressToken = _meta?.progressToken;
    if (progressToken !== undefined && Date.now() >= toldMs + PROGRESS_SECONDS * 1000) {
      toldMs = Date.now();
      const params = { progressToken, progress: ++progress, message: asPlainText(progressText(session)) };
      await sendNotification({ method: 'notifications/progress', params });
    }
    if (hasSubagents(session)) await sleep(LOOK_EVERY_MS, undefined, { signal });
    else await client.exchange(id, after, PROGRESS_SECONDS, signal);
  }
}

export function progressText({ round, progress }: Session): string {
  return `Round ${round}${progress ? ` · ${progress.who}: ${progress.doing.replace(/\s+/g, ' ')}` : ''}`;
}
