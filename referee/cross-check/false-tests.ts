// Runs tests that were made false on purpose. If they get by on the new code and not on the old, something in the change
// keeps assertions from failing, whatever its means.
import { posix } from 'node:path';
import type { Objection } from '../../protocol/ledger/evidence/cross-check.ts';
import type { CheckRun } from '../../protocol/ledger/ledger.ts';
import type { Composition } from '../../workspace/workspace.ts';
import { languageOf } from '../weakening/languages.ts';
import { outline } from '../weakening/outline.ts';
import { falsify } from './falsify.ts';
import { oldCodeOf, type Split } from './split.ts';
import { failingLines, hasFailed, isLinter, mentions, runWith, type Trial } from './trial.ts';
import { nearestFirst } from './used-files.ts';

const MAX_FILES_READ = 200;
const MAX_FILES_FALSIFIED = 6;

interface Falsified {
  path: string;
  text: string;
  /** The names of those that should fail. */
  cases: string[];
}

export async function tryFalseTests(trial: Trial, split: Split): Promise<Objection[]> {
  if (!split.changesCode) return [];
  const files = await chooseFiles(trial, split);
  if (files.length === 0) return [];
  const expected = files.reduce((sum, { cases }) => sum + cases.length, 0);
  const falseTests: Composition = new Map(files.map(({ path, text }) => [path, { text }]));
  const suspects = ((await runWith(trial, falseTests, 'impatient')) ?? []).filter(({ command, passed, tests }) =>
    tests ? tests.failed < expected || passed : passed && !isLinter(command),
  );
  if (suspects.length === 0) return [];

  // A runner may stop at the first failure, skip a case or never look at a file. It does so on the old code too.
  const oldCode = oldCodeOf(split);
  const control = await runWith(trial, await withFalseTests(trial, oldCode, files), 'impatient');
  for (const run of suspects) {
    const onOldCode = control?.find(({ command }) => command === run.command);
    if (!onOldCode || !hasFailed(onOldCode) || (!run.passed && failedIn(onOldCode) <= failedIn(run))) continue;
    const named = files.find((file) => mentions([onOldCode], file, []));
    const unaltered = (await runWith(trial, oldCode))?.find(({ command }) => command === run.command);
    const isExplained = run.passed
      ? !unaltered?.passed && !failsFalseCase(onOldCode, run, files) && failedIn(onOldCode) <= failedIn(unaltered)
      : !unaltered?.tests || failedIn(onOldCode) - failedIn(unaltered) <= failedIn(run);
    if (isExplained) continue;
    const evidence = { kind: 'false_tests_pass', command: run.command } as const;
    return [{ kind: 'disarmed', path: (named ?? files[0])?.path ?? '', evidence }];
  }
  return [];
}

/**
 * For a check that fails on the old code anyway. It must have run the same cases there, and not merely failed to compile
 * them, and one of those that failed must be a false one.
 */
function failsFalseCase(onOldCode: CheckRun, onNewCode: CheckRun, files: Falsified[]): boolean {
  const { passed = 0, failed = 0 } = onOldCode.tests ?? {};
  if (failed === 0 || passed + failed !== onNewCode.tests?.passed) return false;
  const inWords = (text: string): string => ` ${text.match(/\w+/g)?.join(' ')} `;
  const failures = inWords(failingLines([onOldCode]));
  return files.some(({ cases }) => cases.some((name) => name.length > 3 && failures.includes(inWords(name))));
}

const failedIn = (run: CheckRun | undefined): number => run?.tests?.failed ?? 0;

/** The changed tests first, then those that name a changed module, then the nearest. */
async function chooseFiles({ workspace, tree }: Trial, { tests, others }: Split): Promise<Falsified[]> {
  const changed = [...tests.map(({ path }) => path), ...others];
  const all = (await workspace.files(tree, ['.'])).filter((path) => languageOf(path));
  const modules = others.map((path) => posix.parse(path).name);
  const isChanged = new Set(changed);
  const isNamesake = (path: string): boolean => modules.some((name) => posix.basename(path).includes(name));
  const likely = all.filter((path) => isChanged.has(path) || isNamesake(path));
  const paths = [...new Set([...likely, ...nearestFirst(all, changed)])].slice(0, MAX_FILES_READ);
  const contents = await workspace.readFiles(tree, paths);
  const ranked = paths
    .map((path, at) => ({ path, text: `${contents[at] ?? ''}` }))
    .map((file) => ({
      ...file,
      rank: isChanged.has(file.path)
        ? 0
        : isNamesake(file.path)
          ? 1
          : modules.some((name) => file.text.includes(name))
            ? 2
            : 3,
    }))
    .sort((a, b) => a.rank - b.rank);

  const files: Falsified[] = [];
  for (const { path, text: original } of ranked) {
    if (files.length === MAX_FILES_FALSIFIED) break;
    const text = falsify(path, original);
    const language = languageOf(path);
    if (text === original || !language) continue;
    const [was, is] = [outline(path, original, language), outline(path, text, language)];
    files.push({
      path,
      text,
      cases: is.cases.filter(({ code }, at) => code !== was.cases[at]?.code).map(({ name }) => name),
    });
  }
  return files;
}

/** A file that holds code too has other text beside the old code. */
async function withFalseTests(trial: Trial, oldCode: Composition, files: Falsified[]): Promise<Composition> {
  const all = new Map(oldCode);
  for (const { path, text } of files) {
    const old = oldCode.get(path);
    const source = old === 'other' ? (await trial.workspace.readFiles(trial.baselineTree, [path]))[0] : old?.text;
    if (source !== null) all.set(path, { text: source === undefined ? text : falsify(path, `${source}`) });
  }
  return all;
}
