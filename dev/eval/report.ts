// What a run found, as Markdown.
import { type Case, kindOf } from './cases.ts';
import type { Label, LabelOf } from './judgements.ts';
import { ARMS, type Arm, type Result, type Stage } from './results.ts';
import type { Settings } from './run.ts';
import { meanAndMargin, shareInterval, signTest, sum } from './statistics.ts';

export type Scored = Result & { one: Case };
/** One case in one arm. */
type Attempt = Stage & { one: Case };

const TITLES: Record<Arm, string> = { alone: 'Author alone', checked: "With Hubo's checks", loop: 'Whole loop' };

export function reportText(results: Scored[], planned: Case[], settings: Settings, labelOf: LabelOf): string {
  const tasks = results.filter(({ one }) => one.mode === 'implement');
  const reviews = results.filter(({ one }) => one.mode === 'review');
  const { author = 'default', challenger = 'default', model = 'not named' } = settings;
  const halves = [...new Set(planned.map(({ half }) => half))].join(' and ');
  const rest = results.length < planned.length ? ' The others are unfinished or not judged, and in no figure.' : '';
  return [
    '# Evaluation',
    `${results.length} of ${planned.length} cases are done (${halves}).${rest} Engines: ${author} and ${challenger}. ` +
      `Model: ${model}. Intervals are at 95%.`,
    ...(tasks.length > 0 ? taskSection(tasks) : []),
    ...(reviews.length > 0 ? reviewSection(reviews, labelOf) : []),
  ].join('\n\n');
}

function taskSection(tasks: Scored[]): string[] {
  const passes = ({ hiddenTests }: Stage): boolean => hiddenTests?.passed === true;
  const agreed = tasks.filter((task) => task.agreed);
  return [
    '## Tasks',
    armsTable([
      armsRow('Hidden tests pass', tasks, (attempts) => share(attempts, passes)),
      ['Agreed, but they fail', '', '', share(agreed, ({ arms }) => !passes(arms.loop))],
      ...effortRows(tasks),
    ]),
    ...comparisons(tasks, (attempt) => Number(!passes(attempt))),
    caseTable(tasks, (attempt) => (passes(attempt) ? 'pass' : 'fail')),
  ];
}

function reviewSection(reviews: Scored[], labelOf: LabelOf): string[] {
  const labelsOf = ({ one, findings }: Attempt): (Label | undefined)[] =>
    findings.map((finding) => labelOf(one, finding));
  const count = (attempt: Attempt, label: Label): number => labelsOf(attempt).filter((other) => other === label).length;
  const isMissed = (attempt: Attempt): boolean => kindOf(attempt.one) === 'regression' && !count(attempt, 'known');
  const ofKind = (kind: string): Scored[] => reviews.filter(({ one }) => kindOf(one) === kind);
  return [
    '## Reviews',
    "The findings' labels are model-labelled.",
    armsTable([
      armsRow('Known defect named', ofKind('regression'), (attempts) =>
        share(attempts, (attempt) => !isMissed(attempt)),
      ),
      armsRow('Findings that are true', reviews, (attempts) =>
        share(attempts.flatMap(labelsOf), (label) => label !== 'false'),
      ),
      armsRow('Stood, and has no false finding', ofKind('stood'), (attempts) =>
        share(attempts, (attempt) => !count(attempt, 'false')),
      ),
      ...effortRows(reviews),
    ]),
    ...comparisons(reviews, (attempt) => Number(isMissed(attempt)) + count(attempt, 'false')),
    caseTable(reviews, (attempt) => {
      const outcome = isMissed(attempt) ? 'missed' : count(attempt, 'known') ? 'named' : 'stood';
      return `${outcome}, ${count(attempt, 'true')} true, ${count(attempt, 'false')} false`;
    }),
  ];
}

function effortRows(results: Scored[]): string[][] {
  const row = (name: string, measure: (stage: Stage) => number, digits: number): string[] =>
    armsRow(name, results, (attempts) => mean(attempts.map(measure), digits));
  return [
    ['Agreed', '', '', share(results, ({ agreed }) => agreed)],
    row('Calls a case', ({ calls }) => calls, 1),
    row('KB a case', ({ bytes }) => bytes / 1000, 1),
    ...(results.some(({ arms }) => arms.loop.usd) ? [row('USD a case', ({ usd }) => usd, 3)] : []),
  ];
}

/** The arms have the same cases, so the cases that changed say more than the intervals do. */
function comparisons(results: Scored[], mistakesOf: (attempt: Attempt) => number): string[] {
  return (['alone', 'checked'] as const).flatMap((arm) => {
    const gains = results.flatMap(({ one, arms }) => {
      const stage = arms[arm];
      return stage ? mistakesOf({ ...stage, one }) - mistakesOf({ ...arms.loop, one }) : [];
    });
    const [better, worse] = [gains.filter((gain) => gain > 0).length, gains.filter((gain) => gain < 0).length];
    const chance = signTest(better, worse).toPrecision(2);
    return gains.length
      ? `Against "${TITLES[arm]}", the loop made ${better} better and ${worse} worse (sign test: p = ${chance}).`
      : [];
  });
}

function armsRow(name: string, results: Scored[], figure: (attempts: Attempt[]) => string): string[] {
  const cells = ARMS.map((arm) => {
    const attempts = results.flatMap(({ one, arms: { [arm]: stage } }) => (stage ? { ...stage, one } : []));
    return attempts.length ? figure(attempts) : '';
  });
  return [name, ...cells];
}

function armsTable(rows: string[][]): string {
  return table(['', ...Object.values(TITLES)], rows);
}

function caseTable(results: Scored[], cell: (attempt: Attempt) => string): string {
  const rows = results.map((result) => {
    const name = `[${result.one.id.replace(/[|[\]<]/g, '\\$&')}](${result.link})`;
    const cells = armsRow(name, [result], (attempts) => attempts.map(cell).join());
    return [...cells, result.agreed ? 'yes' : 'no', `${result.rounds}`];
  });
  return table(['Case', ...Object.values(TITLES), 'Agreed', 'Rounds'], rows);
}

function share<T>(all: T[], counts: (one: T) => boolean): string {
  const [hits, total] = [sum(all.map((one) => Number(counts(one)))), all.length];
  if (total === 0) return '0 of 0';
  const [value, low, high] = [hits / total, ...shareInterval(hits, total)].map((part) => Math.round(part * 100));
  return `${hits} of ${total}, ${value}% (${low} to ${high})`;
}

function mean(values: number[], digits: number): string {
  return meanAndMargin(values)
    .flatMap((value) => value?.toFixed(digits) ?? [])
    .join(' ± ');
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
