// The worker asks a question, the reviewer proves a defect that the tests miss, and the worker fixes it.
import { bash, edit, read, report, together, write } from './replies.ts';
import { CHECK, FIXED_LINE, FLAWED_LINE, flawedSplit, testsOf } from './repository.ts';
import { dependingOn, REFUND_FINDING, type Story } from './story.ts';

const OPTIONS: [string, string] = ['The first people in the list', 'The last people in the list'];

const worker = dependingOn(OPTIONS, (lastPay, remark) => {
  const ordered = (shares: number[]): number[] => (lastPay ? shares.toReversed() : shares);
  const even: [number, number[]] = [90, [30, 30, 30]];
  const uneven: [number, number[]] = [100, ordered([34, 33, 33])];
  const refund: [number, number[]] = [-100, ordered([-33, -33, -34])];
  return [
    together(read('split.mjs'), read('split.test.mjs')),
    report({
      summary: 'Each share is rounded by itself, so 100 among three comes to 99. Someone has to pay that cent.',
      question: { text: 'Nothing in the repository says who pays the spare cents. Who does?', options: OPTIONS },
    }),
    together(
      write('split.mjs', flawedSplit(lastPay ? 'last' : 'first')),
      write('split.test.mjs', testsOf(even, uneven)),
    ),
    bash(CHECK),
    report({ summary: `Shares are rounded down, and the spare cents handed out one each, with a test.${remark}` }),
    together(edit('split.mjs', FLAWED_LINE, FIXED_LINE), write('split.test.mjs', testsOf(even, uneven, refund))),
    bash(CHECK),
    report({
      summary: 'The spare cents are now what is left after the shares, whatever the sign.',
      responses: [{ id: 'R1.1', disposition: 'FIXED', evidence: 'A new test splits -100 among three, and passes.' }],
    }),
  ];
});

const reviewer = [
  read('split.mjs'),
  report({
    summary: 'Bills add up now. But the comment allows refunds, and no test tries one.',
    verdict: 'FINDINGS',
    findings: [{ ...REFUND_FINDING, severity: 'high' }],
  }),
  bash(CHECK),
  report({
    summary: 'Bills and refunds both add up, and the spare cents go where the user decided.',
    verdict: 'CLEAR',
    rulings: [{ id: 'R1.1', status: 'CLOSED', evidence: 'The proof passes, and a test now guards it.' }],
  }),
];

export const implementStory: Story = {
  request: { task: 'Make the shares of a bill add up to its total.', checks: [CHECK] },
  uncommitted: {},
  roles: { worker, reviewer },
};
