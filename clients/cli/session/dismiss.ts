// `hubo dismiss`, and `hubo decide --dismiss` on a review that has ended.
import type { Session } from '../../../protocol/api/session.ts';
import type { Client } from '../../client.ts';
import { oneLine, printJson } from '../terminal/style.ts';
import { open } from './find.ts';
import { prepareToRemember } from './remember.ts';
import { retryThroughOutage } from './retry.ts';

interface DismissFlags {
  reason?: string;
  remember?: boolean;
  json?: boolean;
}

export async function dismiss(id: string, ids: string[], flags: DismissFlags): Promise<void> {
  const { client, session } = await open(id);
  await dismissFindings(client, session, ids, flags);
}

export async function dismissFindings(
  client: Client,
  session: Session,
  ids: string[],
  { reason, remember, json }: DismissFlags,
): Promise<void> {
  const rulings = ids.map((id) => ({ id, ruling: 'dismiss' as const }));
  const write = remember ? prepareToRemember(session, { text: reason, rulings }) : undefined;
  const latest = await retryThroughOutage(() => client.dismiss(session.id, ids, reason));
  if (json) printJson(latest);
  const left = latest.findings.flatMap(({ id, status }) => (status === 'open' ? id : []));
  console.error(`Dismissed ${oneLine(ids.join(', '))}. Still open: ${left.join(', ') || 'nothing'}.`);
  write?.();
}
