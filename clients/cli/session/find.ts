import type { Session } from '../../../protocol/api/session.ts';
import type { Client } from '../../client.ts';
import { CommandError } from '../exit.ts';
import { connect } from '../service/connect.ts';

const SHOWN_MATCHES = 5;

export async function open(idPrefix: string): Promise<{ client: Client; session: Session }> {
  const client = await connect();
  return { client, session: await find(client, idPrefix) };
}

/** The one session whose id begins with the prefix. */
export async function find(client: Client, idPrefix: string): Promise<Session> {
  // This also keeps an unset shell variable from matching any session.
  if (!/^[0-9a-f]+$/.test(idPrefix))
    throw new CommandError(`"${idPrefix}" is no session id. \`hubo list\` shows them.`);
  const { items, next } = await client.list({ idPrefix, limit: SHOWN_MATCHES });
  const [session, another] = items;
  if (!session) throw new CommandError(`No session's id begins with ${idPrefix}. \`hubo list\` shows the ids.`);
  if (another) {
    const ids = `${items.map(({ id }) => id).join(', ')}${next ? ' and more' : ''}`;
    throw new CommandError(`Several sessions begin with ${idPrefix}: ${ids}. Give more of the id.`);
  }
  return client.get(session.id);
}
