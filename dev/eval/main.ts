// `npm run eval`: does the second agent make the result better? docs/evaluation.md is the manual.
import { join } from 'node:path';
import { Semaphore } from 'async-mutex';
import { execaNode } from 'execa';
import { clientOf } from '../../clients/cli/service/connect.ts';
import { canAsk, prompter } from '../../clients/cli/terminal/prompt.ts';
import { asPlainText } from '../../protocol/text/formats/transcript.ts';
import { type Case, loadCases } from './cases.ts';
import { type HiddenTests, openHiddenTests } from './hidden-tests.ts';
import { type Options, parseOptions } from './options.ts';
import { costText, reportText } from './report.ts';
import { openRun, type Run } from './run.ts';
import { score } from './score.ts';
import { spar, Unfinished } from './spar.ts';

const say = (text: string): void => console.error(asPlainText(text));

try {
  process.exitCode = (await evaluate(parseOptions())) ? 0 : 1;
} catch (error) {
  say(`eval: ${(error as Error).message}`);
  // Sessions that are under way go on in the service, and the next run picks them up.
  process.exit(2);
}

/** Tells whether every case has a result. */
async function evaluate(options: Options): Promise<boolean> {
  const cases = await loadCases(options.paths, options.only);
  if (options.verify) return withHiddenTests((tests) => verify(cases, tests));

  const run = await openRun(options);
  const pending = cases.filter((one) => !run.result(one));
  const results = () => cases.flatMap((one) => run.result(one) ?? []);
  if (pending.length > 0) {
    say(costText(pending.length, options.usd, results()));
    if (!options.yes && !(await confirmed())) return false;
    await withHiddenTests(async (tests) => {
      // A missing toolchain or sandbox would otherwise be counted as a failure of the model, and still cost money.
      await verify(
        pending.filter(({ mode }) => mode === 'implement'),
        tests,
      );
      await runCases(pending, run, tests, options);
    });
  }
  console.log(await run.saveReport(reportText(results(), cases.length)));
  return results().length === cases.length;
}

async function confirmed(): Promise<boolean> {
  if (!canAsk()) throw new Error('Nothing was spent. Add --yes to accept that cost without a terminal.');
  return /^y(es)?$/i.test(await prompter().line('Type yes to go on'));
}

async function withHiddenTests<T>(use: (tests: HiddenTests) => Promise<T>): Promise<T> {
  const tests = await openHiddenTests();
  return use(tests).finally(tests.close);
}

async function verify(cases: Case[], tests: HiddenTests): Promise<true> {
  for (const one of cases) {
    await tests.verify(one);
    say(`${one.id}: ${one.hidden ? 'its hidden tests are sound' : 'it has no hidden tests'}`);
  }
  return true;
}

async function runCases(cases: Case[], run: Run, tests: HiddenTests, options: Options): Promise<void> {
  // Any command of `hubo` starts the service if none answers.
  await execaNode(join(import.meta.dirname, '../../dist/clients/cli/main.js'), ['list'], {
    stdout: 'ignore',
    stderr: 'inherit',
  });
  const client = clientOf();
  const slots = new Semaphore(options.jobs);
  let isEveryCaseBlocked = false;

  async function runCase(one: Case): Promise<void> {
    if (isEveryCaseBlocked) return;
    try {
      const result = await score(one, await spar(one, run, client), tests);
      await run.saveResult(one, result);
      say(`${one.id}: ${result.agreed ? 'agreed' : 'stopped'} in round ${result.rounds}, ${result.link}`);
    } catch (error) {
      if (!(error instanceof Unfinished)) throw error;
      say(`${one.id}: ${error.message}`);
      // With no key, say, every other case would only end the same way.
      isEveryCaseBlocked ||= error.session.status === 'waiting' && error.session.usage.requests === 0;
    }
  }
  await Promise.all(cases.map((one) => slots.runExclusive(() => runCase(one))));
}
