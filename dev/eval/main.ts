// `npm run eval`: does the second agent make the result better? docs/evaluation.md is the manual.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Semaphore } from 'async-mutex';
import { execaNode } from 'execa';
import picomatch from 'picomatch';
import { clientOf } from '../../clients/cli/service/connect.ts';
import { canAsk, prompter } from '../../clients/cli/terminal/prompt.ts';
import { EXTERNAL } from '../../protocol/api/play.ts';
import { asPlainText } from '../../protocol/text/formats/transcript.ts';
import { messageOf } from '../../service/errors.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { openStore } from '../../store/database/open.ts';
import { type Case, kindOf, loadCases } from './cases.ts';
import { type HiddenTests, openHiddenTests } from './hidden-tests.ts';
import { withHistory } from './history.ts';
import { readJudgements, toJudgeText, unjudgedOf } from './judgements.ts';
import { type Options, parseOptions } from './options.ts';
import { reportText, type Scored } from './report.ts';
import type { Result } from './results.ts';
import { load, openRun, type Run, save } from './run.ts';
import { withHiddenTests } from './score.ts';
import { spar, Unfinished } from './spar.ts';

const RESULT = 'result.json';
const say = (text: string): void => console.error(asPlainText(text));

try {
  process.exitCode = (await evaluate(parseOptions())) ? 0 : 1;
} catch (error) {
  say(`eval: ${messageOf(error)}`);
  process.exitCode = 2;
}
// Sessions that are under way go on in the service, and the next run picks them up.
process.stdout.write('', () => process.exit());

/** Tells whether every case is in the figures. */
async function evaluate(options: Options): Promise<boolean> {
  const { half, only, judgements } = options;
  const cases = (await loadCases(options.paths)).filter(
    (one) => (half === 'both' || half === one.half) && picomatch.isMatch(one.id, only),
  );
  if (!cases.length) throw new Error(`No case has a name like ${only}, with --half ${half}.`);
  if (options.verify) return verify(cases, options);
  if (judgements && !existsSync(judgements)) throw new Error(`There is no file ${judgements}.`);

  const run = openRun(options);
  const pending = cases.filter((one) => !existsSync(run.at(one, RESULT)));
  if (pending.length > 0) {
    if (!(await acceptsCost(pending, options))) return false;
    await runCases(pending, run, options);
  }
  return report(cases, run, judgements ?? join(run.out, 'judgements.yaml'));
}

async function acceptsCost(cases: Case[], { author, challenger, usd, solo, yes }: Options): Promise<boolean> {
  if (author === EXTERNAL && challenger === EXTERNAL) return true;
  const sessions = cases.length + (solo ? cases.filter(({ mode }) => mode === 'review').length : 0);
  say(
    `Sessions to run: ${sessions}, each with a budget of ${usd.toFixed(2)} USD. That is up to ` +
      `${(sessions * usd).toFixed(2)} USD, and the model calls that are under way when a budget is reached.`,
  );
  if (yes) return true;
  if (!canAsk()) throw new Error('Nothing was spent. Add --yes to accept that cost without a terminal.');
  return /^y(es)?$/i.test(await prompter().line('Type yes to go on'));
}

async function verify(cases: Case[], options: Options): Promise<boolean> {
  const done = await forEachCase(cases, options, 'not sound', async (one, tests) => {
    const failure = await withHistory(one, options.clones, (history) => tests.verify(one, history));
    if (failure) await save(join(options.out, 'verified', `${one.id}.log`), failure);
    say(`${one.id}: sound (${kindOf(one)}, ${one.half})`);
  });
  return done === cases.length;
}

async function runCases(cases: Case[], run: Run, options: Options): Promise<void> {
  // Any command of `hubo` starts the service if none answers.
  await execaNode(join(import.meta.dirname, '../../dist/clients/cli/main.js'), ['list'], {
    stdout: 'ignore',
    stderr: 'inherit',
  });
  const store = await openStore(readEnvironment(), async (value) => value);
  const ring = { run, client: clientOf(), db: store.db };
  let isEveryCaseBlocked = false;

  await forEachCase(cases, options, 'unfinished', async (one, tests) => {
    if (isEveryCaseBlocked) return;
    const result = await withHistory(one, options.clones, async (history) => {
      const sparred = await spar(one, history, ring).catch((error) => {
        // With no key, say, every other case would only end the same way.
        isEveryCaseBlocked ||= error instanceof Unfinished && error.blocksEveryCase;
        throw error;
      });
      return one.mode === 'implement' ? withHiddenTests(one, sparred, history, tests) : sparred;
    });
    await save(run.at(one, RESULT), result);
    say(`${one.id}: ${result.agreed ? 'agreed' : 'stopped'} in round ${result.rounds}, ${result.link}`);
  });
  await store.close();
}

/** One case's trouble does not stop the others. Gives how many had none. */
async function forEachCase(
  cases: Case[],
  { jobs, out }: Options,
  trouble: string,
  act: (one: Case, tests: HiddenTests) => Promise<void>,
): Promise<number> {
  const tests = await openHiddenTests(join(out, 'caches'));
  const slots = new Semaphore(jobs);
  let done = 0;
  async function attempt(one: Case): Promise<void> {
    try {
      await act(one, tests);
      done += 1;
    } catch (error) {
      say(`${one.id}: ${trouble}. ${messageOf(error)}`);
    }
  }
  await Promise.all(cases.map((one) => slots.runExclusive(() => attempt(one))));
  await tests.close();
  return done;
}

async function report(cases: Case[], run: Run, judgements: string): Promise<boolean> {
  const labelOf = readJudgements(judgements);
  const results = cases.flatMap((one): Scored[] => {
    const result = load<Result>(run.at(one, RESULT));
    return result ? [{ ...result, one }] : [];
  });
  const unjudged = results.flatMap(({ one, ...result }) =>
    unjudgedOf(one, result, labelOf).map((finding) => ({ one, finding })),
  );
  const toJudge = join(run.out, 'to-judge.yaml');
  await rm(toJudge, { force: true });
  if (unjudged.length > 0) {
    await save(toJudge, toJudgeText(unjudged, run));
    say(`Have the findings in ${toJudge} labelled, add them to ${judgements}, and run this again.`);
  }

  const judged = results.filter((result) => !unjudged.some(({ one }) => one === result.one));
  const text = reportText(judged, cases, run.settings, labelOf);
  await save(join(run.out, 'report.md'), `${text}\n`);
  console.log(text);
  return judged.length === cases.length;
}
