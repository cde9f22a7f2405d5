// What Hubo writes on GitHub, where other people read it.

import type { Finding, Session } from '../../api/session.ts';
import type { Limitation } from '../../ledger/limitations.ts';
import { MODES } from '../../ledger/modes.ts';
import { accountOf } from '../account.ts';
import { limitationText } from '../limitations.ts';
import { cut } from '../shorten.ts';
import { asMarkdown, type Escape, quote, sectionText } from './transcript.ts';

/** GitHub takes no body over 65,536 characters. */
const MAX_ACCOUNT_CHARACTERS = 50_000;
const MAX_FINDINGS_CHARACTERS = 44_000;
const MAX_FIELD_CHARACTERS = 3000;

/** Any other kind may name the user's folders, private files or secrets, and is only counted. */
const PUBLIC: Limitation['kind'][] = [
  'no_check_ran',
  'only_worker_checks',
  'nothing_changed',
  'check_waived',
  'check_dropped',
  'fails_in_clone',
  'no_test_ran',
  'tests_failed',
  'flaky_check',
  'worker_install',
  'copied_dependencies',
  'check_rewrote_files',
  'reads_commit_message',
  'names_checkout',
  'attributes_changed',
  'setup_rewrote_tests',
  'runs_before_tests',
  'cross_check_not_done',
  'protection_waived',
  'weakening_accepted',
  'weakening_noted',
  'finding_dismissed',
  'proof_dropped',
  'file_skipped',
  'files_skipped',
  'outside_sparse_checkout',
  'unavailable_submodules',
  'unseen_files_replaced',
  'played_outside',
  'one_agent_played_both',
  'stated_by_role',
];

/** A model's text must also not notify anybody, or close an issue. */
const asComment: Escape = (text) =>
  asMarkdown(text)
    .replace(/(?<!\w)@(?=\w)/g, '@\u200b')
    .replace(/\b(clos(?:e[sd]?)|fix(?:e[sd])?|resolve[sd]?)(?=:?\s+\S*(?:#|\/issues\/)\d)/gi, '$1\u200b');

/** `chain` is an agreed session, after those that it follows up. */
export function pullRequestText(chain: Session[], changedByHooks: string[]): string {
  const changes = chain.filter(({ mode, result }) => MODES[mode].delivers && result);
  const issues = new Set(chain.flatMap(({ mode, github }) => (MODES[mode].delivers && github?.url) || []));
  const accounts = changes.map((session, at) => {
    const text = [summaryOf(session), ...sectionsOf(session)].filter(Boolean).join('\n\n');
    return at < changes.length - 1
      ? `<details><summary>Earlier: session ${session.id}</summary>\n\n${text}\n\n</details>`
      : text;
  });
  return [
    changedByHooks.length > 0 &&
      `**A git hook changed ${asComment(changedByHooks.join(', '))}, so this is no longer the tree that was agreed.**`,
    cut(accounts.reverse().join('\n\n'), MAX_ACCOUNT_CHARACTERS),
    ...[...issues].map((url) => `Closes ${url}`),
    `Written and reviewed by two agents in the Hubo session ${chain.at(-1)?.id}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function reviewComment(session: Session, postedBefore: number): string {
  const count = session.findings.filter(({ status }) => status === 'open').length;
  const found = count ? `${count} ${count === 1 ? 'finding' : 'findings'}` : 'no findings';
  const headline = `Hubo's reviewer and critic agree on ${found}${postedBefore ? `, ${postedBefore} of them posted before` : ''}.`;
  return cut(
    [headline, summaryOf(session), ...sectionsOf(session)].filter(Boolean).join('\n\n'),
    MAX_ACCOUNT_CHARACTERS / 4,
  );
}

/** `sharers` is the number of findings in the same body, which share the room that `reviewComment` leaves. */
export function findingComment(
  { id, severity, proven, location, claim, evidence, requiredOutcome }: Finding,
  sharers = 1,
): string {
  const room = Math.floor(MAX_FINDINGS_CHARACTERS / sharers);
  const field = (text: string): string =>
    quote(cut(text, Math.min(MAX_FIELD_CHARACTERS, Math.floor(room / 4))), asComment);
  const place = location && asComment(`${location.path}:${location.line}`).replaceAll('\n', ' ');
  const heading = [`**${id}**`, severity, place, proven && 'proven'].filter(Boolean).join(' · ');
  // Escaping makes the fields longer.
  return cut(
    [heading, field(claim), 'Evidence:', field(evidence), 'Required:', field(requiredOutcome)].join('\n\n'),
    room,
  );
}

function summaryOf({ result }: Session): string {
  return result?.summary ? quote(cut(result.summary, MAX_FIELD_CHARACTERS), asComment) : '';
}

function sectionsOf(session: Session): string[] {
  const all = session.result?.limitationDetails ?? [];
  const limitationDetails = all.filter(({ kind }) => PUBLIC.includes(kind));
  const limitations = limitationDetails.map(limitationText);
  if (all.some(({ kind }) => kind === 'untracked_files_left_out'))
    limitations.push('The checks ran beside untracked files, which this branch does not have.');
  const withheld = all.filter(({ kind }) => !PUBLIC.includes(kind) && kind !== 'untracked_files_left_out').length;
  if (withheld)
    limitations.push(`Not shown, since they may name private files: ${withheld} more, in the session's outcome.`);
  // Commands may name private files too.
  const ran = Object.fromEntries(
    Object.entries(session.result?.ran ?? {}).map(([side, { count }]) => [side, { count, last: [] }]),
  );
  const result = session.result && { ...session.result, limitations, limitationDetails, ran };
  return accountOf({ ...session, result }).flatMap((section) =>
    section.kind === 'findings' ? [] : sectionText(section, asComment),
  );
}
