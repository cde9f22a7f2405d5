// Why a report goes back to its role, as far as the ledger alone can tell.
import { awaitingAnswer, awaitingRuling, type Item, idsOf, itemOf, type Ledger, openItems } from './ledger.ts';
import { MODES, type Side } from './modes.ts';
import type { Report, Response } from './reports.ts';
import { statementOf } from './take-report.ts';

/** One sentence for each broken rule. `tree` is the snapshot that the report speaks of. */
export function refusalsOf(ledger: Ledger, side: Side, report: Report, tree: string): string[] {
  const needsUser = report.responses.filter(({ disposition }) => disposition === 'NEEDS_USER');
  if (report.question) return unknownIds(needsUser, openItems(ledger), 'open');
  if (needsUser.length) return [`NEEDS_USER on ${idsOf(needsUser)} needs a \`question\` for the user.`];
  return side === 'author' ? authorRefusals(ledger, report, tree) : challengerRefusals(ledger, report);
}

/** Hubo can close one of its own findings in mid-turn, after the role was asked to rule on it. */
export function withoutNeedlessRulings(ledger: Ledger, report: Report): Report {
  const isClosedByHubo = ({ id }: { id: string }): boolean => {
    const item = itemOf(ledger, id);
    const last = item?.history.at(-1);
    const isFromSideRun = item?.concern === 'cross_check' || item?.concern === 'fresh_clone';
    return isFromSideRun && last?.by === 'hubo' && last.action === 'CLOSED' && last.round === ledger.round;
  };
  return { ...report, rulings: report.rulings.filter((ruling) => !isClosedByHubo(ruling)) };
}

function authorRefusals(ledger: Ledger, report: Report, tree: string): string[] {
  const touched = [
    ...report.findings.flatMap(({ id }) => (id ? [{ id }] : [])),
    ...report.withdrawn.map((id) => ({ id })),
  ];
  return [
    ...unknownIds(report.responses, openItems(ledger), 'open'),
    ...repeatedIds(report.responses),
    ...missingIds(report.responses, awaitingAnswer(ledger), 'a response'),
    ...unknownIds(touched, reviewItems(ledger), 'a finding of this review'),
    ...repeatedIds(touched),
    ...report.responses.flatMap((response) => responseRefusal(ledger, report, response, tree) ?? []),
  ];
}

function responseRefusal(ledger: Ledger, report: Report, response: Response, tree: string): string | undefined {
  const { id, disposition } = response;
  const item = itemOf(ledger, id);
  if (item?.status !== 'open') return undefined;
  if (item.upheld && disposition === MODES[ledger.mode].dispute) {
    return `The user upheld ${id}, so ${disposition} is no longer an answer to it. Do what it requires.`;
  }
  if (disposition === 'FIXED' && item.kind === 'raised' && item.tree === tree) {
    return `${id} is answered FIXED, but no file has changed since it was raised or ruled OPEN. Fix it, or push back with evidence.`;
  }
  if (disposition !== 'REVISED' && disposition !== 'WITHDRAWN') return undefined;

  const isAbout = (findingId?: string): boolean => item.subject === 'omission' || item.subject === findingId;
  const withdraws = report.withdrawn.some((other) => isAbout(other) && itemOf(ledger, other)?.status === 'open');
  const revises = report.findings.some((finding) => isAbout(finding.id) && changes(ledger, finding));
  if (withdraws || (revises && disposition === 'REVISED')) return undefined;
  const remedy = disposition === 'REVISED' ? 'send it changed in `findings`, with its id' : 'list it in `withdrawn`';
  return `${id} is answered ${disposition}, but the finding in question (${item.subject}) is as it was: ${remedy}.`;
}

function changes(ledger: Ledger, finding: Report['findings'][number]): boolean {
  const old = finding.id ? itemOf(ledger, finding.id) : undefined;
  if (old?.status !== 'open' || (finding.proof && finding.proof.command !== old.proof?.command)) return true;
  return JSON.stringify(statementOf(finding)) !== JSON.stringify(statementOf({ ...old, proof: undefined }));
}

function challengerRefusals(ledger: Ledger, report: Report): string[] {
  const { raises } = MODES[ledger.mode];
  const stillOpen = report.rulings.filter(({ status }) => status === 'OPEN');
  const raised = report.findings.length + report.critiques.length;
  const abouts = report.critiques.filter(({ about }) => about !== 'omission').map(({ about }) => ({ id: about }));
  const refusals = [
    ...unknownIds(report.rulings, awaitingRuling(ledger), 'open for your ruling'),
    ...repeatedIds(report.rulings),
    ...missingIds(report.rulings, awaitingRuling(ledger), 'a ruling'),
    ...unknownIds(abouts, reviewItems(ledger), 'a finding of this review, nor "omission"'),
  ];
  if (!report.verdict) refusals.push('`verdict` is missing: give CLEAR or FINDINGS.');
  if (report.verdict === 'CLEAR' && stillOpen.length) {
    refusals.push(`The verdict is CLEAR, but you rule ${idsOf(stillOpen)} OPEN.`);
  }
  if (report.verdict === 'CLEAR' && raised) refusals.push(`The verdict is CLEAR, but you raise new ${raises}.`);
  if (report.verdict === 'FINDINGS' && !stillOpen.length && !raised) {
    refusals.push(`The verdict is FINDINGS, but nothing is open: add your ${raises}, or say CLEAR.`);
  }
  return refusals;
}

function reviewItems(ledger: Ledger): Item[] {
  return ledger.items.filter((item) => item.kind === 'review');
}

function unknownIds(given: { id: string }[], allowed: Item[], what: string): string[] {
  const unknown = given.filter(({ id }) => !allowed.some((item) => item.id === id));
  return unknown.length ? [`Not ${what}: ${idsOf(unknown)}. Those that are: ${idsOf(allowed) || 'none'}.`] : [];
}

function missingIds(given: { id: string }[], needed: Item[], what: string): string[] {
  const missing = needed.filter((item) => !given.some(({ id }) => id === item.id));
  return missing.length ? [`Each of these needs ${what}, with evidence: ${idsOf(missing)}.`] : [];
}

function repeatedIds(given: { id: string }[]): string[] {
  const repeated = given.filter(({ id }, index) => given.findIndex((other) => other.id === id) < index);
  return repeated.length ? [`Named more than once: ${idsOf(repeated)}.`] : [];
}
