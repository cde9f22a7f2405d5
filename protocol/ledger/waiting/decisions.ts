// Whether a decision answers the open escalation, and what it then does.

import type { Decision } from '../../api/request.ts';
import { formerSecretsOf } from '../../secrets.ts';
import { advance, discardChecks, startTurn } from '../flow.ts';
import { log, settle } from '../items.ts';
import { checkCommands, idsOf, type Ledger, openItems } from '../ledger.ts';
import { limitsReached, type Spent } from './budget.ts';

/** Why the decision does not answer the open escalation. */
export function decisionRefusal(ledger: Ledger, decision: Decision, spent: Spent): string | undefined {
  const { text, rulings = [], budget } = decision;
  const open = openItems(ledger);
  const unknown = rulings.filter(({ id }) => !open.some((item) => item.id === id));
  if (unknown.length) return `A ruling needs an open id, not ${idsOf(unknown)}. Open: ${idsOf(open) || 'none'}.`;
  if (new Set(rulings.map(({ id }) => id)).size < rulings.length) return 'Give each id one ruling.';

  switch (ledger.escalation?.kind) {
    case 'question':
      return text ? undefined : 'A question needs an answer in `text`.';
    case 'stalemate':
      return text || rulings.length ? undefined : 'A stalemate needs `text` or `rulings`.';
    case 'budget': {
      const reached = limitsReached(ledger.terms.budget, spent);
      const isRaised = reached.some((name) => {
        const limit = budget?.[name];
        return limit === null || (limit ?? 0) > (ledger.terms.budget[name] ?? 0);
      });
      return isRaised ? undefined : `A spent budget needs a higher limit in \`budget\`: ${reached.join(' or ')}.`;
    }
    default:
      return undefined;
  }
}

export function takeDecision(ledger: Ledger, decision: Decision, by: string): void {
  const { escalation } = ledger;
  if (!escalation) throw new Error('A decision was taken with no escalation open.');
  ledger.escalation = null;
  Object.assign(ledger.terms.budget, decision.budget);
  const upholds = takeRulings(ledger, decision, by);
  if (decision.amend) amend(ledger, decision.amend, by);

  if (escalation.kind === 'stalemate') {
    ledger.counts.returns = 0;
    for (const item of openItems(ledger)) {
      Object.assign(item, { answers: 0, disputes: 0 });
      if (item.kind === 'check') item.tree = '';
    }
    advance(ledger);
    return;
  }
  if (escalation.kind === 'question') ledger.guidance.given += 1;
  if (upholds) startTurn(ledger, 'author');
  else if (escalation.kind === 'question') ledger.turn += 1;
  // The run that the session was waiting for can have ended during the pause.
  else if (ledger.phase === 'checks' && ledger.checked) advance(ledger);
}

/** Tells whether any id was upheld. */
function takeRulings(ledger: Ledger, { rulings = [], text = '' }: Decision, by: string): boolean {
  for (const item of openItems(ledger)) {
    const ruling = rulings.find(({ id }) => id === item.id)?.ruling;
    if (!ruling) continue;
    log(ledger, item, by, ruling === 'uphold' ? 'UPHELD' : 'DISMISSED', text);
    if (ruling === 'uphold') {
      Object.assign(item, { upheld: true, answer: null, unruled: false });
      continue;
    }
    settle(item, 'dismissed');
    item.disclosed ||= item.kind === 'weakening' || item.kind === 'dropped';
    // The list of commands has changed under a round of checks that is half done.
    if (!ledger.checked) discardChecks(ledger);
  }
  return rulings.some(({ ruling }) => ruling === 'uphold');
}

function amend(ledger: Ledger, { engines, ...rules }: NonNullable<Decision['amend']>, by: string): void {
  Object.assign(ledger.terms.engines, engines);
  if (!Object.keys(rules).length) return;

  const before = checkCommands(ledger);
  if (rules.env) ledger.terms.formerSecrets = formerSecretsOf(ledger.terms, rules.env);
  Object.assign(ledger.terms, rules);
  // The failing set-up command may be one of the worker's, and the user must be able to get rid of it.
  if (rules.setup) Object.assign(ledger, { terms: { ...ledger.terms, installs: [] }, undeclaredInstalls: [] });
  ledger.counts.amendments += 1;
  ledger.discovers &&= !rules.checks;
  ledger.baselineDue = ledger.discovers || ledger.terms.checks.length > 0;
  ledger.baselineChecks = [];
  ledger.checkFailures = [];
  discardChecks(ledger);
  const after = checkCommands(ledger);
  for (const item of openItems(ledger)) {
    if (item.kind !== 'check' || !before.includes(item.subject) || after.includes(item.subject)) continue;
    settle(item, 'closed');
    log(ledger, item, by, 'AMENDED', 'It is no longer a check of this session.');
  }
}
