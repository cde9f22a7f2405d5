// What a run will cost, and what it found, as Markdown.
import type { Result, ReviewResult, TaskResult } from './score.ts';
import { meanAndMargin, shareInterval, signTest, sum } from './statistics.ts';

const STAGES = ['first', 'last'] as const;

export function costText(pending: number, usdEach: number, finished: Result[]): string {
  const limit =
    `Cases to run: ${pending}, each with a budget of ${usdEach.toFixed(2)} USD. That is up to ` +
    `${(pending * usdEach).toFixed(2)} USD, and the model calls that are under way when a budget is reached.`;
  if (finished.length === 0) return limit;
  const likely = (pending * spent(finished)) / finished.length;
  return `${limit} At the rate of the ${finished.length} that are done, it is about ${likely.toFixed(2)} USD.`;
}

export function reportText(results: Result[], planned: number): string {
  const tasks = results.filter((result) => result.mode === 'implement');
  const reviews = results.filter((result) => result.mode === 'review');
  const rest = results.length < planned ? ' The others are in no figure: run the same command again for them.' : '';
  return [
    '# Evaluation',
    `${results.length} of ${planned} cases are done, for ${spent(results).toFixed(2)} USD.${rest} Intervals are at 95%.`,
    ...(tasks.length > 0 ? taskSection(tasks) : []),
    ...(reviews.length > 0 ? reviewSection(reviews) : []),
  ].join('\n\n');
}

function taskSection(tasks: TaskResult[]): string[] {
  const agreed = tasks.filter((task) => task.agreed);
  const passing = STAGES.map((stage) => share(tasks.filter((task) => task[stage].passed).length, tasks.length));
  const falselyAgreed = share(agreed.filter(({ last }) => !last.passed).length, agreed.length);
  const stages = ['Worker alone', 'Whole loop'];
  return [
    '## Implementing',
    table(
      ['', ...stages],
      [['Hidden tests pass', ...passing], ['Agreed, but they fail', '', falselyAgreed], ...effort(tasks)],
    ),
    signTestText(tasks.map(({ first, last }) => Number(last.passed) - Number(first.passed))),
    caseTable(stages, tasks, ({ passed }) => (passed ? 'pass' : 'fail')),
  ];
}

function reviewSection(reviews: ReviewResult[]): string[] {
  const foundOf = (whole: 'findings' | 'defects') =>
    STAGES.map((stage) =>
      share(sum(reviews.map((one) => one[stage].found)), sum(reviews.map((one) => one[stage][whole]))),
    );
  const mistakes = ({ findings, defects, found }: ReviewResult['last']) => findings + defects - 2 * found;
  const stages = ['Before the critic', 'After the critic'];
  return [
    '## Reviewing',
    table(
      ['', ...stages],
      [['Precision', ...foundOf('findings')], ['Recall', ...foundOf('defects')], ...effort(reviews)],
    ),
    signTestText(reviews.map(({ first, last }) => mistakes(first) - mistakes(last))),
    caseTable(
      stages,
      reviews,
      ({ found, defects, findings }) => `${found} of ${defects} found, ${findings - found} other`,
    ),
  ];
}

function effort(results: Result[]): string[][] {
  return [
    ['Agreed', '', share(results.filter(({ agreed }) => agreed).length, results.length)],
    [
      'USD a case',
      ...STAGES.map((stage) =>
        mean(
          results.map((result) => result[stage].usd),
          3,
        ),
      ),
    ],
    [
      'Rounds',
      '',
      mean(
        results.map(({ rounds }) => rounds),
        1,
      ),
    ],
  ];
}

/** Both columns come from the same sessions, so the cases that changed say more than the two intervals do. */
function signTestText(gains: number[]): string {
  const [better, worse] = [gains.filter((gain) => gain > 0).length, gains.filter((gain) => gain < 0).length];
  return `The loop made ${better} better and ${worse} worse (sign test: p = ${signTest(better, worse).toPrecision(2)}).`;
}

function caseTable<R extends Result>(stages: string[], results: R[], cell: (score: R['last']) => string): string {
  return table(
    ['Case', ...stages, 'Agreed', 'Rounds', 'USD'],
    results.map(({ id, link, first, last, agreed, rounds }) => [
      `[${id.replace(/[|[\]<]/g, '\\$&')}](${link})`,
      cell(first),
      cell(last),
      agreed ? 'yes' : 'no',
      `${rounds}`,
      last.usd.toFixed(3),
    ]),
  );
}

const spent = (results: Result[]) => sum(results.map(({ last }) => last.usd));

function share(hits: number, total: number): string {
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
