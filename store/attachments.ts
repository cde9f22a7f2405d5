// Apart from the spec, which every activity reads, because they can be many megabytes.
import type { Attachment } from '../protocol/api/attachments.ts';
import type { Database } from './database/tables.ts';

export async function writeAttachments(db: Database, sessionId: string, attachments: Attachment[]): Promise<void> {
  for (const [ordinal, attachment] of attachments.entries()) {
    const row = { session_id: sessionId, ordinal, kind: attachment.kind, data: JSON.stringify(attachment) };
    await db.insertInto('attachments').values(row).execute();
  }
}

export async function readAttachments(
  db: Database,
  sessionId: string,
  kind?: Attachment['kind'],
): Promise<Attachment[]> {
  const all = db.selectFrom('attachments').select('data').where('session_id', '=', sessionId).orderBy('ordinal');
  const rows = await (kind ? all.where('kind', '=', kind) : all).execute();
  return rows.map(({ data }) => JSON.parse(data));
}
