// The reviewer reports one real defect and one false one. The critic disproves the second and doubts a severity.
import { bash, read, report } from './replies.ts';
import { flawedSplit } from './repository.ts';
import { dependingOn, REFUND_FINDING, type Story } from './story.ts';

const OPTIONS: [string, string] = ['Refunds are in use today', 'Refunds are only planned'];

const reviewer = dependingOn(OPTIONS, (onlyPlanned, remark) => {
  const severity = onlyPlanned ? 'medium' : 'high';
  return [
    read('split.mjs'),
    report({
      summary: 'Bills add up now, but I see two problems.',
      findings: [
        { ...REFUND_FINDING, severity: 'low' },
        {
          severity: 'medium',
          location: { path: 'split.mjs', line: 3 },
          claim: 'A bill for nobody gives shares of Infinity.',
          evidence: 'The total is divided by people, which may be 0.',
          requiredOutcome: 'No share is infinite.',
        },
      ],
    }),
    report({
      summary: 'The critic is right about F2. How grave F1 is depends on callers that are not in this repository.',
      question: { text: 'Does anything split refunds yet?', options: OPTIONS },
    }),
    report({
      summary: `F2 is withdrawn, and F1 is ${severity}.${remark}`,
      responses: [
        { id: 'C1.1', disposition: 'WITHDRAWN', evidence: 'The list is empty, so the quotient is never used.' },
        { id: 'C1.2', disposition: 'REVISED', evidence: "The severity follows the user's answer." },
      ],
      findings: [{ ...REFUND_FINDING, id: 'F1', severity }],
      withdrawn: ['F2'],
    }),
  ];
});

const critic = [
  bash(`node -e "import('./split.mjs').then(({ split }) => console.log(split(100, 0)))"`),
  report({
    summary: 'F1 is real but underrated, and F2 is a false positive.',
    verdict: 'FINDINGS',
    critiques: [
      {
        about: 'F2',
        challenge: 'No share is ever infinite.',
        evidence: 'I ran split(100, 0), and it gives [].',
        requiredReconciliation: 'Withdraw F2.',
      },
      {
        about: 'F1',
        challenge: 'Paying out too much money is not of low severity.',
        evidence: 'The proof pays out 102 for a refund of 100.',
        requiredReconciliation: 'Rate F1 by its effect.',
      },
    ],
  }),
  report({
    summary: 'The one finding that is left is proven and rightly rated. I found nothing missing.',
    verdict: 'CLEAR',
    rulings: [
      { id: 'C1.1', status: 'CLOSED', evidence: 'F2 is gone.' },
      { id: 'C1.2', status: 'CLOSED', evidence: "F1's severity fits its effect." },
    ],
  }),
];

export const reviewStory: Story = {
  request: { mode: 'review', task: 'Check that the shares of a bill always add up.' },
  uncommitted: { 'split.mjs': flawedSplit('first') },
  roles: { reviewer, critic },
};
