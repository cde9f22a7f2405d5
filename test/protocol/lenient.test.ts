import { expect, test } from 'vitest';
import { grep } from '../../agent/tools/grep.ts';
import { parseLeniently } from '../../protocol/api/lenient.ts';
import { parseReport } from '../../protocol/ledger/reports.ts';

const finding = { severity: 'low', claim: 'c', evidence: 'e', requiredOutcome: 'r' };
const review = (fields) => parseReport('implement', 'challenger', { summary: 's', ...fields });

test.each([
  [
    { pattern: 'a', path: null, context: '2', literal: 'True' },
    { pattern: 'a', context: 2, literal: true },
  ],
  [
    { pattern: 404, literal: 'false', context: '' },
    { pattern: '404', literal: false },
  ],
  ['{"pattern":"null","context":"null"}', { pattern: 'null' }],
])('%j is understood', (input, meant) => {
  expect(parseLeniently(grep.input, input).data).toEqual(meant);
});

test.each([{ pattern: null }, { pattern: 'a', context: 'two' }, { pattern: 'a', literal: 'maybe' }, 'a', null])(
  '%j has no clear meaning',
  (input) => {
    expect(parseLeniently(grep.input, input).success).toBe(false);
  },
);

test('strings are opened at any depth, and the stored call stays as it was sent', () => {
  const sent = [{ ...finding, location: JSON.stringify({ path: 'a', line: '3' }), proof: null }];
  const input = { summary: 's', findings: JSON.stringify(sent), verdict: null, limitations: 'Not run on Windows.' };
  const copy = structuredClone(input);
  expect(parseReport('implement', 'challenger', input)).toMatchObject({
    findings: [{ ...finding, location: { path: 'a', line: 3 } }],
    limitations: ['Not run on Windows.'],
  });
  expect(input).toEqual(copy);
});

test('a null proof in a ruling still drops the proof', () => {
  const rulings = [{ id: 'R1.1', status: 'CLOSED', evidence: 'e', proof: null }];
  expect(review({ rulings: JSON.stringify(rulings), question: null }).rulings).toEqual(rulings);
});

test.each([{ findings: '[{"severity":' }, { findings: 'none' }, { findings: [null] }, { finding: [finding] }])(
  'findings are never dropped in silence: %j',
  (fields) => {
    expect(review({ verdict: 'CLEAR', ...fields })).toMatch(/finding/);
  },
);
