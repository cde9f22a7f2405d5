import { z } from 'zod';
import { text } from '../../protocol/api/request.ts';
import { sessionSchema } from '../../protocol/api/session.ts';
import { dismissible } from '../../protocol/ledger/dismissal.ts';
import { idsOf } from '../../protocol/ledger/ledger.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import type { Context } from '../../service/context.ts';
import { sessionOf } from '../../service/sessions.ts';
import type { Draft } from '../../store/draft.ts';
import { HttpProblem } from '../problems.ts';
import { type App, checkedId, idParams, problems } from '../route.ts';

export function findingRoutes(app: App, context: Context): void {
  const schema = {
    summary: 'Dismiss findings of an agreed review',
    description: 'All of them or none. One that is dismissed already stays as it is.',
    params: idParams,
    body: z.strictObject({ ids: z.array(text).min(1).max(1000), reason: text.optional() }),
    response: { 200: sessionSchema, ...problems },
  };
  app.post('/sessions/:id/dismissals', { schema }, async ({ params, body, caller }) => {
    const id = checkedId(params);
    await context.store.change(id, (draft) => {
      for (const findingId of body.ids) dismiss(draft, findingId, body.reason ?? '', caller);
    });
    return sessionOf(context, id);
  });
}

function dismiss(draft: Draft, id: string, reason: string, by: string): void {
  const { ledger, result } = draft.state;
  if (MODES[ledger.mode].delivers || ledger.phase !== 'agreed' || !result) {
    const detail = 'Only an agreed review has findings to dismiss. While a session waits, rule on one in a decision.';
    throw new HttpProblem(409, 'not_an_agreed_review', detail);
  }
  if (ledger.items.some((item) => item.id === id && item.status === 'dismissed')) return;
  const finding = dismissible(ledger, id);
  if (!finding) {
    const open = idsOf(ledger.items.filter((item) => dismissible(ledger, item.id)));
    throw new HttpProblem(422, 'finding_not_open', `${id} is no open finding. Open: ${open || 'none'}.`);
  }
  draft.record({ type: 'findingDismissed', id, reason, by });
  draft.state.result = {
    ...result,
    limitations: [
      { kind: 'finding_dismissed', id, severity: finding.severity, claim: finding.claim },
      ...result.limitations,
    ],
  };
}
