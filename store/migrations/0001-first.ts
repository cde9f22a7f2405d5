import { randomBytes } from 'node:crypto';
import { type CreateTableBuilder, type Kysely, sql } from 'kysely';

export async function createTables(db: Kysely<{ installation: { id: string } }>, isPostgres: boolean): Promise<void> {
  const bytes = isPostgres ? 'bytea' : 'blob';
  const ofSession = (name: string, ...key: string[]): CreateTableBuilder<string, string> =>
    db.schema
      .createTable(name)
      .addColumn('session_id', 'text')
      .addPrimaryKeyConstraint(`${name}_key`, ['session_id', ...key] as never[]);
  const steps = [
    db.schema
      .createTable('sessions')
      .addColumn('seq', isPostgres ? 'serial' : 'integer', (column) => column.primaryKey())
      // Ids are looked up by range, and in some languages "aa" sorts after "z".
      .addColumn('id', isPostgres ? sql`text collate "C"` : 'text', (column) => column.notNull().unique())
      .addColumn('status', 'text')
      .addColumn('unsent', 'integer')
      .addColumn('version', 'integer')
      .addColumn('worker', 'text')
      .addColumn('running_since', 'double precision')
      .addColumn('ended_at', 'double precision')
      .addColumn('checkouts_removed', 'integer')
      .addColumn('idempotency_key', 'text', (column) => column.unique())
      .addColumn('request_hash', 'text')
      .addColumn('state', 'text'),
    db.schema.createIndex('sessions_by_status').on('sessions').columns(['status', 'seq']),
    db.schema.createIndex('sessions_in_line').on('sessions').columns(['running_since', 'seq']),
    db.schema.createIndex('sessions_unsent').on('sessions').column('unsent'),
    db.schema.createIndex('sessions_by_end').on('sessions').columns(['checkouts_removed', 'ended_at']),
    ofSession('commissions').addColumn('heading', 'text').addColumn('commission', 'text'),
    ofSession('items', 'id')
      .addColumn('id', 'text')
      .addColumn('ordinal', 'integer')
      .addColumn('list', 'text')
      .addColumn('data', 'text'),
    ofSession('events', 'seq')
      .addColumn('seq', 'integer')
      .addColumn('type', 'text')
      .addColumn('entry', 'integer')
      .addColumn('data', 'text'),
    db.schema.createIndex('events_by_type').on('events').columns(['session_id', 'type', 'seq']),
    db.schema.createIndex('events_by_entry').on('events').columns(['session_id', 'entry']),
    ofSession('decisions', 'escalation_id').addColumn('escalation_id', 'text').addColumn('body_hash', 'text'),
    ofSession('conversations', 'id').addColumn('id', 'text').addColumn('state', 'text'),
    ofSession('messages', 'conversation_id', 'seq')
      .addColumn('conversation_id', 'text')
      .addColumn('seq', 'integer')
      .addColumn('data', 'text'),
    ofSession('reported_trees', 'tree').addColumn('tree', 'text'),
    ofSession('diffs').addColumn('bytes', bytes),
    ofSession('packs', 'seq', 'part')
      .addColumn('seq', 'integer')
      .addColumn('part', 'integer')
      .addColumn('bytes', bytes),
    ofSession('writes', 'id').addColumn('id', 'text'),
    ofSession('leftovers', 'worker').addColumn('worker', 'text'),
    db.schema.createIndex('leftovers_by_worker').on('leftovers').column('worker'),
    db.schema
      .createTable('prompts')
      .addColumn('hash', 'text', (column) => column.primaryKey())
      .addColumn('data', 'text'),
    db.schema
      .createTable('workers')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('seen_at', 'double precision')
      .addColumn('finishing', 'text'),
    db.schema
      .createTable('sign_ins')
      .addColumn('key', 'text', (column) => column.primaryKey())
      .addColumn('expires_at', 'double precision')
      .addColumn('token_hash', 'text'),
    db.schema
      .createTable('tokens')
      .addColumn('hash', 'text', (column) => column.primaryKey())
      .addColumn('name', 'text', (column) => column.unique())
      .addColumn('created_at', 'text'),
    db.schema.createTable('installation').addColumn('id', 'text'),
    db.insertInto('installation').values({ id: randomBytes(4).toString('hex') }),
  ];
  for (const step of steps) await step.execute();
}
