// Adds what the baseline run, the last set-up, the cross-check and the counts of tests keep in a session.
import type { Kysely } from 'kysely';
import { type Document, forEachSession, type Rows, rewriteRows } from './documents.ts';

export async function addVerification(db: Kysely<Rows>): Promise<void> {
  await forEachSession(db, async (id, { ledger, result }) => {
    const events = { table: 'events', column: 'data', key: ['seq'] };
    await rewriteRows(db, id, { ...events, where: ['type', '=', 'check'] }, (check) => ({ ...check, tests: null }));
    const summary = await lastSummary(db, id);
    Object.assign(ledger, {
      summary,
      commitMessage: null,
      baselineDue: false,
      discovers: false,
      verification: null,
      checkFailures: [],
      flakyChecks: [],
      undeclaredInstalls: [],
      checks: ledger.checks.map((run: Document) => ({ ...run, tests: null, seconds: 0, hasOwnSetup: false })),
      baselineChecks: ledger.baselineChecks.map((run: Document) => ({ ...run, tests: null })),
    });
    ledger.counts.amendments = 0;
    for (const item of ledger.items) if (item.kind === 'weakening') item.concern = 'files';
    const crossCheck = { newTestsFailOnOldCode: null, oldTestsPassOnNewCode: null };
    if (result) Object.assign(result, { summary, commitMessage: null, crossCheck });
  });
}

async function lastSummary(db: Kysely<Rows>, id: string): Promise<string> {
  const query = db.selectFrom('events').select('data').where('session_id', '=', id).where('type', '=', 'report');
  const reports = (await query.orderBy('seq').execute()).map(({ data }) => JSON.parse(data));
  return reports.findLast(({ side, question }) => side === 'author' && !question)?.summary ?? '';
}
