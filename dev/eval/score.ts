// Runs a task's hidden tests on the work of each arm.
import { failureExcerpt } from '../../protocol/text/failure-excerpt.ts';
import type { Case } from './cases.ts';
import type { HiddenTests } from './hidden-tests.ts';
import type { History } from './history.ts';
import { ARMS, type Result, type Stage } from './results.ts';

export async function withHiddenTests(
  one: Case,
  result: Result,
  history: History,
  tests: HiddenTests,
): Promise<Result> {
  // The same code gets the same verdict, so that a flaky test is not mistaken for an effect of the loop.
  const verdicts = new Map<string, Stage['hiddenTests']>();
  const arms = { ...result.arms };
  for (const arm of ARMS) {
    const stage = arms[arm];
    if (!stage) continue;
    const tree = await history.withRealTests(await history.withDiff(Buffer.from(stage.diff, 'base64')));
    if (!verdicts.has(tree)) {
      const { exitCode, output } = await tests.run(history, tree);
      verdicts.set(tree, { passed: exitCode === 0, output });
    }
    arms[arm] = { ...stage, hiddenTests: verdicts.get(tree) };
  }

  // A missing toolchain or a registry's outage would otherwise count as a failure of the model.
  if (![...verdicts.values()].some((verdict) => verdict?.passed)) {
    const { exitCode, output } = await tests.run(history, one.commit);
    if (exitCode !== 0)
      throw new Error(`The hidden tests fail here even on the real change.\n${failureExcerpt(output)}`);
  }
  return { ...result, arms };
}
