import type { TestCounts } from '../../protocol/ledger/test-counts.ts';

const NODE_TEST =
  /^([#ℹ]) pass (\d+)\n\1 fail (\d+)\n\1 cancelled (\d+)\n\1 skipped (\d+)\n\1 todo (\d+)\n\1 duration_ms [\d.]+$/gm;

/** The sum of the test runs in a command's output, or null if it holds no summary of a known runner. */
export function testCountsOf(output: string): TestCounts | null {
  const runs = [...output.matchAll(NODE_TEST)];
  const sum = (group: number): number => runs.reduce((total, run) => total + Number(run[group]), 0);
  return runs.length === 0 ? null : { passed: sum(2), failed: sum(3) + sum(4), skipped: sum(5) + sum(6) };
}
