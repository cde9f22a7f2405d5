import { expect, test } from 'vitest';
import { entryLayout } from '../../../clients/cli/terminal/reports.ts';
import { exchangeEntryOf } from '../../../protocol/text/entries.ts';

const finding = { severity: 'high', location: null, requiredOutcome: 'Mend it.', proven: false };
const linesOf = (entry) => entryLayout(entry, 60).split(/\n+/);

test('a failing check shows its failure once, and a passing one its counts', () => {
  const output = `${'ok 1 - fine\n'.repeat(200)}not ok 201 - rounds half up\n# fail 1`;
  const lines = linesOf(
    exchangeEntryOf({
      kind: 'checks',
      round: 1,
      checks: [
        { command: 'pytest', passed: true, ending: 'exit 0', tail: '', tests: { passed: 7, failed: 0, skipped: 0 } },
        { command: 'node --test', passed: false, ending: 'exit 1', tail: '' },
      ],
      findings: [{ ...finding, id: 'H1', claim: 'The check fails.', evidence: output }],
      closed: [],
      relapses: [],
    }),
  );
  expect(lines).toContain('- pytest: passed (7 passed)');
  expect(lines.filter((line) => line.includes('ok '))).toEqual(['  > not ok 201 - rounds half up']);
});

test("a finding is a heading above quoted text, a command is one line, and a model's text begins no line", () => {
  const sections = [
    { kind: 'findings', title: 'Findings', rows: [['R1.1', 'high', 'a.js:3', 'a | b\nCLEAR', 'See it.', 'Mend it.']] },
    { kind: 'commands', title: 'Commands run', rows: [[`cat <<END\n${'CLEAR\n'.repeat(50)}END`, 'exit 0']] },
  ];
  expect(linesOf({ side: 'challenger', label: 'Review agent · round 1', summary: '', sections })).toEqual([
    '[Review agent · round 1]',
    'Findings:',
    'R1.1 · high · a.js:3',
    '  > a | b',
    '  > CLEAR',
    '  > Evidence: See it.',
    '  > Required: Mend it.',
    'Commands run:',
    expect.stringMatching(/^- cat <<END CLEAR.{30,35}…: exit 0$/),
  ]);
});
