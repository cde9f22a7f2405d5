// The database's shape. Documents are JSON text, which both SQLite and PostgreSQL keep byte for byte.

import type { Generated, Kysely } from 'kysely';
import type { Status, StoredEvent } from '../../protocol/api/session.ts';

export type Database = Kysely<Tables>;

export interface Tables {
  sessions: {
    seq: Generated<number>;
    id: string;
    status: Status;
    /** 1 while the store holds something that Temporal may not have heard of. */
    unsent: number;
    version: number;
    worker: string | null;
    /** Its place in the queue: when it was created, or last stopped waiting. Null unless it is running. */
    running_since: number | null;
    ended_at: number | null;
    checkouts_removed: number;
    idempotency_key: string | null;
    request_hash: string;
    state: string;
  };
  /** Apart from `sessions`, whose row is rewritten at every step, because a request can be a megabyte. */
  specs: { session_id: string; heading: string; spec: string };
  /** What the list is filtered by. `seq` and `rowid` are the session's `seq`, and `repo` ends in a slash. */
  listings: { seq: number; created_at: number; repo: string | null };
  search_words: { rowid: number; words: string };
  note_keys: { session_id: string; key: string; body_hash: string };
  attachments: { session_id: string; ordinal: number; kind: string; data: string };
  /** The ledger's own items, as one document. */
  ledger_items: { session_id: string; data: string };
  /** Every finding and critique, redacted, as the API shows it. */
  items: { session_id: string; id: string; ordinal: number; list: 'findings' | 'critiques'; data: string };
  /** `entry` numbers the events that are entries of the exchange. */
  events: { session_id: string; seq: number; type: StoredEvent['type']; entry: number | null; data: string };
  decisions: { session_id: string; escalation_id: string; body_hash: string };
  conversations: { session_id: string; id: string; state: string };
  prompts: { hash: string; data: string };
  messages: { session_id: string; conversation_id: string; seq: number; data: string };
  /** The calls with which an agent from outside answered each step. */
  played_calls: { session_id: string; side: string; step: number; calls: string };
  reported_trees: { session_id: string; tree: string };
  diffs: { session_id: string; bytes: Uint8Array; with_earlier: Uint8Array | null };
  excerpts: { session_id: string; finding_id: string; data: string };
  reviewed_files: { session_id: string; data: string };
  packs: { session_id: string; seq: number; part: number; bytes: Uint8Array };
  writes: { session_id: string; id: string };
  /** `finishing` is null unless the worker is stopping. Then it lists the sessions that it is not done with. */
  workers: { id: string; seen_at: number; finishing: string | null };
  sign_ins: { key: string; expires_at: number; token_hash: string | null };
  tokens: { hash: string; name: string; created_at: string };
  /** These outlast their session, whose files are not gone until that worker has seen them. */
  leftovers: { worker: string; session_id: string };
  installation: { id: string };
}

export const TABLES_BY_SESSION = [
  'specs',
  'attachments',
  'ledger_items',
  'items',
  'events',
  'decisions',
  'note_keys',
  'conversations',
  'messages',
  'played_calls',
  'reported_trees',
  'diffs',
  'excerpts',
  'reviewed_files',
  'packs',
  'writes',
] as const;
