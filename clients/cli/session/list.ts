// `hubo list`.

import type { Session, Status } from '../../../protocol/api/session.ts';
import type { Client } from '../../client.ts';
import { connect } from '../service/connect.ts';
import { dollars, duration, oneLine, paint, printJson, STATUS_STYLES } from '../terminal/style.ts';

interface ListFlags {
  status?: Status;
  limit: number;
  json?: boolean;
}

const PAGE_ITEMS = 100;
const MIN_TASK_COLUMNS = 20;
const GAP = '  ';

const COLUMNS = {
  ID: (session: Session) => session.id,
  STATUS: (session: Session) => session.status,
  MODE: (session: Session) => session.mode,
  ROUND: (session: Session) => `${session.round}`,
  COST: (session: Session) => dollars(session.usage.usd),
  AGE: (session: Session) => duration(Date.now() - Date.parse(session.createdAt)).replace(/ .*/, ''),
};
const DROPPED_WHEN_NARROW = ['ROUND', 'MODE', 'COST', 'AGE'];

export async function list(flags: ListFlags): Promise<void> {
  const { sessions, hasMore } = await newest(await connect(), flags);
  if (flags.json) printJson(sessions);
  else if (!sessions.length) console.error(flags.status ? `No session is ${flags.status}.` : 'No sessions yet.');
  else process.stdout.write(`${(process.stdout.isTTY ? await table(sessions) : sessions.map(record)).join('\n')}\n`);
  if (hasMore) console.error(`These are the newest ${sessions.length}. --limit shows more.`);
}

async function newest(
  client: Client,
  { status, limit }: ListFlags,
): Promise<{ sessions: Session[]; hasMore: boolean }> {
  const sessions: Session[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.list({ status, cursor, limit: Math.min(limit - sessions.length, PAGE_ITEMS) });
    sessions.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor && sessions.length < limit);
  return { sessions, hasMore: cursor !== undefined };
}

/** A tab-separated line, for `cut` and `awk`. */
function record({ id, status, mode, round, usage, createdAt, task }: Session): string {
  return [id, status, mode, round, usage.usd.toFixed(4), createdAt, oneLine(task)].join('\t');
}

async function table(sessions: Session[]): Promise<string[]> {
  const { stdout } = process;
  const { columnsOf, truncate } = await import('../terminal/layout.ts');
  let columns = Object.entries(COLUMNS).map(([title, cellOf]) => {
    const width = sessions.reduce((widest, session) => Math.max(widest, cellOf(session).length), title.length);
    return { title, cellOf, width };
  });
  const taskWidth = (): number => columns.reduce((left, { width }) => left - width - GAP.length, columnsOf(stdout));
  for (const dropped of DROPPED_WHEN_NARROW) {
    if (taskWidth() < MIN_TASK_COLUMNS) columns = columns.filter(({ title }) => title !== dropped);
  }

  const header = [...columns.map(({ title, width }) => title.padEnd(width)), 'TASK'].join(GAP);
  const rows = sessions.map((session) => {
    const cells = columns.map(({ title, cellOf, width }) => {
      const cell = cellOf(session).padEnd(width);
      return title === 'STATUS' ? paint(stdout, STATUS_STYLES[session.status], cell) : cell;
    });
    return [...cells, truncate(oneLine(session.task || session.repo || ''), taskWidth())].join(GAP);
  });
  return [paint(stdout, 'dim', header), ...rows];
}
