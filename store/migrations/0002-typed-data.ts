// Version 0.1.0 stored display strings where later versions store data. This converts its documents. It imports no type
// from `protocol/`, because it must go on making the same shapes whatever those types become.
import type { Kysely } from 'kysely';
import { type OldEntry, typedEntry } from './0002-typed-entries.ts';
import { type Document, forEachSession, type Rows, rewriteRows } from './documents.ts';

const NOT_APPLIED = 'The change was not applied: ';

export async function storeTypedData(db: Kysely<Rows>): Promise<void> {
  await db.schema.alterTable('commissions').renameTo('specs').execute();
  await db.schema.alterTable('specs').renameColumn('commission', 'spec').execute();
  await forEachSession(db, async (id, state) => {
    typeState(state);
    await rewriteRows(db, id, { table: 'specs', column: 'spec', key: [] }, ({ earlier, ...spec }) =>
      earlier ? { ...spec, earlier: { ...earlier, entries: earlier.entries.map(typedEntry) } } : undefined,
    );
    const events = { table: 'events', column: 'data', key: ['seq'] };
    await rewriteRows(db, id, { ...events, where: ['type', '=', 'escalation'] }, typedEscalation);
    await rewriteRows(db, id, { ...events, where: ['entry', '>', 0] }, (entry) => typedEntry(entry as OldEntry));
    await rewriteRows(db, id, { table: 'conversations', column: 'state', key: ['id'] }, renamedConversation);
    await rewriteRows(
      db,
      id,
      { table: 'messages', column: 'data', key: ['conversation_id', 'seq'], where: ['data', 'like', '%<hubo-turn %'] },
      (message) => (message.role === 'user' ? { ...message, beginsTurn: true } : undefined),
    );
  });
}

function typeState(state: Document): void {
  const { ledger, baseline, plans, result, failure } = state;
  for (const name of ['claim', 'chore', 'applied']) {
    ledger[name] = state[name];
    delete state[name];
  }
  if (ledger.escalation) ledger.escalation = typedEscalation(ledger.escalation);
  if (ledger.escalation?.kind === 'budget') {
    const spent = { usd: state.usage.usd, minutes: state.workedMs / 60_000, rounds: ledger.round };
    ledger.escalation.cause = { kind: 'budget', budget: ledger.terms.budget, spent };
  }
  if (baseline) baseline.limitations = baseline.limitations.map(recorded);
  for (const commit of [baseline?.origin.stored, plans.branch]) {
    if (!commit) continue;
    commit.limitations = commit.limitations.map(recorded);
    commit.refusals = commit.refusals.map(recorded);
  }
  if (result) result.limitations = result.limitations.map(typedLimitation);
  if (failure) state.failure = { ...recorded(failure.message), code: failure.code };
}

/** A later `apply` that succeeds must be able to take this one away again. */
function typedLimitation(text: string): Document {
  if (!text.startsWith(NOT_APPLIED)) return recorded(text);
  return { kind: 'not_applied', conflict: recorded(text.slice(NOT_APPLIED.length)) };
}

/** Clients offer a remedy of their own for a missing key, so that cause is recovered. */
function typedEscalation({ question, ...escalation }: Document): Document {
  const [, engine, variable] = /^The engine "(.*)" has no API key\. Set (\w+) and restart/.exec(question) ?? [];
  const lacksKey = escalation.kind === 'blocked' && variable;
  return { ...escalation, cause: lacksKey ? { kind: 'key_missing', engine, variable } : recorded(question) };
}

function renamedConversation({
  errand,
  strikes,
  trail,
  coverage: { sightings, ...coverage },
  ...rest
}: Document): Document {
  return {
    ...rest,
    delegation: errand,
    refusedReports: strikes,
    turnLog: trail,
    coverage: { ...coverage, seenParts: sightings },
  };
}

function recorded(text: string): Document {
  return { kind: 'recorded', text };
}
