import { expect, test } from 'vitest';
import { namedRowsText } from '../../protocol/text/named-rows.ts';

test("a role gets a proof's files whole, and only the ends of a runaway output", () => {
  const long = `first\n${'frame\n'.repeat(5000)}last`;
  expect(namedRowsText('proofs', [['F1', 'file a.txt', long]])).toBe(`F1 file a.txt: ${long}`);
  const output = namedRowsText('proofs', [['F1', 'output', long]]);
  expect(output).toMatch(/^F1 output: first\n.*The middle is left out.*\nlast$/s);
  expect(output.length).toBeLessThan(4200);
});
