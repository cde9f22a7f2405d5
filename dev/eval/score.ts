// Scores a session's first and last work against the case's hidden tests or known defects.
import type { Finding } from '../../protocol/api/session.ts';
import type { Case, Defect } from './cases.ts';
import type { HiddenTests } from './hidden-tests.ts';
import type { Sparring, Stage } from './stage.ts';

interface Scored<Mode, Score> {
  id: string;
  mode: Mode;
  link: string;
  agreed: boolean;
  rounds: number;
  first: Score & { usd: number };
  last: Score & { usd: number };
}

export type TaskResult = Scored<'implement', { passed: boolean; output: string }>;
export type ReviewResult = Scored<'review', { findings: number; defects: number; found: number }>;
export type Result = TaskResult | ReviewResult;

export async function score(one: Case, { session, first, last }: Sparring, tests: HiddenTests): Promise<Result> {
  const common = { id: one.id, link: session.links.web, agreed: session.status === 'agreed', rounds: session.round };
  if (one.mode === 'review') {
    const review = ({ findings, usd }: Stage) => ({
      usd,
      findings: findings.length,
      defects: one.defects.length,
      found: countFound(one.defects, findings),
    });
    return { ...common, mode: one.mode, first: review(first), last: review(last) };
  }

  const test = async ({ diff, usd }: Stage) => {
    const { exitCode, output } = await tests.run(one, Buffer.from(diff, 'base64'));
    return { usd, passed: exitCode === 0, output };
  };
  const alone = await test(first);
  // The same change gets the same verdict, so that a flaky test is not mistaken for an effect of the loop.
  const together = last.diff === first.diff ? { ...alone, usd: last.usd } : await test(last);
  return { ...common, mode: one.mode, first: alone, last: together };
}

/** The most defects that can each be given a finding of their own that points at them. */
export function countFound(defects: Defect[], findings: Pick<Finding, 'location'>[]): number {
  const owners = new Map<object, Defect>();
  const place = (defect: Defect, tried: Set<object>): boolean =>
    findings.some((finding) => {
      if (tried.has(finding) || !pointsAt(finding, defect)) return false;
      tried.add(finding);
      const owner = owners.get(finding);
      if (owner && !place(owner, tried)) return false;
      owners.set(finding, defect);
      return true;
    });
  return defects.filter((defect) => place(defect, new Set())).length;
}

function pointsAt({ location }: Pick<Finding, 'location'>, { places }: Defect): boolean {
  return places.some(({ path, from, to }) => location?.path === path && from <= location.line && location.line <= to);
}
