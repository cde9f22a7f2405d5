// Calls one of the operator's webhooks, signed as Standard Webhooks says.

import { ApplicationFailure } from '@temporalio/activity';
import { Webhook } from 'standardwebhooks';
import { hasEnded } from '../protocol/api/status.ts';
import { escalationOf } from '../protocol/text/escalations.ts';
import { noticeOf } from '../protocol/text/formats/notices.ts';
import { deepestCause, fetchFor, proxyStatusIn, viaProxy } from '../service/outbound.ts';
import { escalationsOf } from '../store/events.ts';
import type { Services } from './runtime/attempt.ts';

const TIMEOUT_MS = 15_000;
const GONE = 410;

/** `escalationId` is null for the session's end. No error names the URL, which is often a secret itself. */
export async function notify(
  services: Services,
  sessionId: string,
  escalationId: string | null,
  index: number,
): Promise<void> {
  const webhook = services.config.webhooks[index];
  const session = await services.session(sessionId);
  const escalations = escalationId ? await escalationsOf(services.store.db, sessionId) : [];
  const escalation = escalations.filter(({ id }) => id === escalationId).map(escalationOf)[0] ?? null;
  if (!webhook || !(escalationId ? escalation : hasEnded(session.status))) return;

  const { type, body } = noticeOf(session, escalation, webhook.format);
  // The same at every try, so that a receiver can tell a repeat.
  const id = `hubo_${sessionId}_${escalationId ?? 'end'}`;
  const now = new Date();
  const headers = {
    'content-type': type,
    'webhook-id': id,
    'webhook-timestamp': `${Math.floor(now.getTime() / 1000)}`,
    ...(webhook.secret && { 'webhook-signature': new Webhook(webhook.secret).sign(id, now, body) }),
  };
  const request = {
    method: 'POST',
    headers,
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  } as const;
  const send = await fetchFor(webhook.url);
  const response = await send(webhook.url, request).catch((error) => {
    const { message, code } = deepestCause(error);
    const cause = proxyStatusIn(message) ?? (typeof code === 'string' ? code : error.name);
    throw new Error(`webhooks[${index}] could not be reached${viaProxy(webhook.url)}: ${cause}`);
  });
  await response.body?.cancel();
  if (response.ok) return;
  throw ApplicationFailure.create({
    message: `webhooks[${index}] answered ${response.status}${viaProxy(webhook.url)}.`,
    nonRetryable: response.status === GONE,
  });
}
