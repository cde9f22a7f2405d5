// Holds a tool call until its session has something to tell, and keeps the host informed meanwhile.
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import type { ExchangeEntry, Session } from '../../protocol/api/session.ts';
import { asPlainText } from '../../protocol/text/transcript.ts';
import type { Client } from '../client.ts';

const PROGRESS_SECONDS = 3;

export interface News {
  session: Session;
  entries: ExchangeEntry[];
}

export async function waitForNews(
  client: Client,
  { id, after, deadlineMs }: { id: string; after: number; deadlineMs: number },
  { signal, _meta, sendNotification }: RequestHandlerExtra<ServerRequest, ServerNotification>,
): Promise<News> {
  for (let progress = 1; ; progress++) {
    // The session is read first, so one that has stopped never comes without its last reports.
    const session = await client.get(id, undefined, signal);
    const entries = await client.exchange(id, after, undefined, signal);
    const isUnderWay = session.status === 'running' || session.decisionPending;
    if (entries.length || !isUnderWay || Date.now() >= deadlineMs) return { session, entries };

    const progressToken = _meta?.progressToken;
    if (progressToken !== undefined) {
      const params = { progressToken, progress, message: asPlainText(progressText(session)) };
      await sendNotification({ method: 'notifications/progress', params });
    }
    await client.exchange(id, after, PROGRESS_SECONDS, signal);
  }
}

export function progressText({ round, progress }: Session): string {
  return `Round ${round}${progress ? ` · ${progress.who}: ${progress.doing.replace(/\s+/g, ' ')}` : ''}`;
}
