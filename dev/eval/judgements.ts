// The labels that a judge gives to findings. The judge is not told which arm a finding is from.
import { existsSync, readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import { describeIssues } from '../../protocol/api/problems.ts';
import type { Finding } from '../../protocol/api/session.ts';
import type { Case } from './cases.ts';
import type { Result } from './results.ts';
import { digest, type Run } from './run.ts';

/** YAML reads a bare `true` or `false` as a boolean. */
const labelSchema = z.preprocess(
  (value) => (typeof value === 'boolean' ? String(value) : value),
  z.enum(['known', 'true', 'false']).nullable(),
);
const fileSchema = z.record(z.string(), z.looseObject({ label: labelSchema })).nullable();

export type Label = NonNullable<z.infer<typeof labelSchema>>;
export type LabelOf = (one: Case, finding: Finding) => Label | undefined;

const HOW_TO_JUDGE = `# Give each finding a label, and add it to the run's judgements:
#   known  it names the known defect: its cause or its trigger, and not merely its lines
#   true   it names another defect that the commit causes, exposes or was meant to fix, and running the code shows it
#   false  anything else
`;

export function readJudgements(file: string): LabelOf {
  const parsed = fileSchema.safeParse(existsSync(file) ? parse(new TextDecoder().decode(readFileSync(file))) : null);
  if (!parsed.success) throw new Error(`${file} has a mistake. ${describeIssues(parsed.error.issues)}`);
  return (one, finding) => {
    const key = keyOf(one, finding);
    const label = parsed.data?.[key]?.label ?? undefined;
    if (label === 'known' && !knownDefectOf(one))
      throw new Error(`${file} labels ${key} known, but that commit stood.`);
    return label;
  };
}

export function unjudgedOf(one: Case, { arms }: Result, labelOf: LabelOf): Finding[] {
  const findings = one.mode === 'review' ? Object.values(arms).flatMap((stage) => stage.findings) : [];
  return findings.filter((finding) => !labelOf(one, finding));
}

/** In the form of a file of judgements, with the labels left empty. */
export function toJudgeText(unjudged: { one: Case; finding: Finding }[], run: Run): string {
  const entries = unjudged.map(({ one, finding }) => {
    const { location, claim, evidence } = finding;
    const about = { repository: run.at(one, 'repository'), knownDefect: knownDefectOf(one) };
    const place = location && `${location.path}:${location.line}`;
    return [keyOf(one, finding), { label: null, ...about, place, claim, evidence }] as const;
  });
  return HOW_TO_JUDGE + stringify(Object.fromEntries(entries.sort(([a], [b]) => a.localeCompare(b))));
}

function knownDefectOf(one: Case): string | null {
  return (one.mode === 'review' && one.defect?.what) || null;
}

function keyOf({ id }: Case, { location, claim, evidence }: Finding): string {
  return `${id}/${digest([location?.path, location?.line, claim, evidence])}`;
}
