import { expect, test } from 'vitest';
import { noticeOf } from '../../protocol/text/formats/notices.ts';
import { asPlainText, outcomeText } from '../../protocol/text/formats/transcript.ts';

const finding = (id, status, ...history) => ({
  id,
  status,
  severity: 'high',
  location: null,
  claim: `Claim of ${id}.`,
  proven: id === 'R1.1',
  history: history.map(([by, action]) => ({ by, action })),
});
const session = {
  id: '3f9a',
  title: 'Round totals',
  mode: 'implement',
  status: 'agreed',
  round: 2,
  links: { web: 'http://127.0.0.1/' },
  checks: [
    { command: 'npm test', round: 1, passed: false, tests: { passed: 11, failed: 1, skipped: 0 } },
    { command: 'npm test', round: 2, passed: true, tests: { passed: 12, failed: 0, skipped: 1 } },
  ],
  findings: [
    finding('R1.1', 'closed', ['worker', 'FIXED'], ['reviewer', 'CLOSED']),
    finding('R1.2', 'closed', ['worker', 'PUSHBACK'], ['reviewer', 'CLOSED']),
    finding('R1.3', 'dismissed'),
  ],
  result: {
    summary: 'Totals are rounded once.',
    files: ['total.js', 'logo.png'],
    diffstat: [
      { path: 'total.js', added: 3, removed: 1 },
      { path: 'logo.png', added: null, removed: null },
    ],
    branch: 'hubo/3f9a',
    crossCheck: { newTestsFailOnOldCode: true, oldTestsPassOnNewCode: null },
    limitations: ['The worker says: not tried on Windows.', 'The user dismissed R1.3.'],
    limitationDetails: [{ kind: 'stated_by_role' }, { kind: 'finding_dismissed' }],
  },
};

test('the outcome says what changed, how it was tested, what was caught, and then what is not covered', () => {
  expect(outcomeText(session, asPlainText).split(/\n+/)).toEqual([
    'Outcome: agreed, in round 2.',
    '> Totals are rounded once.',
    'Changed 2 files, +3 -1:',
    '- total.js (+3 -1)',
    '- logo.png (binary)',
    'Checks:',
    '- npm test: passed (12 passed, 1 skipped)',
    'Cross-check:',
    '- The new tests fail on the old code, as they should.',
    'Caught on the way:',
    '- R1.1 (high), proven and fixed: Claim of R1.1.',
    '- R1.2 (high), accepted by the reviewer with no fix: Claim of R1.2.',
    '- R1.3 (high), dismissed by the user: Claim of R1.3.',
    'Limitations:',
    '- The user dismissed R1.3.',
    '- The worker says: not tried on Windows.',
    'Branch: hubo/3f9a',
  ]);
});

test('a notification has the same account, and a long summary does not push out the limitations', () => {
  const long = { ...session, result: { ...session.result, summary: 'word '.repeat(1000) } };
  expect(noticeOf(long, null, 'text').body).toMatch(/Changed 2 files.*12 passed.*R1\.1.*The user dismissed R1\.3/s);
});
