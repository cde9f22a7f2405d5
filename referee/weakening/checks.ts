// Follows each check and set-up command through the package scripts, make targets, script files and runners that it used
// at the baseline, and reports those that changed. A script or setting that was not used at the baseline is not followed.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { CheckPart } from '../../protocol/ledger/evidence/weakening.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { type Call, callsIn, inside, optionValue, spawnedBy, withoutExamined } from './commands.ts';
import { difference, quote, type Sighting } from './evidence.ts';
import { isFixture, languageOf } from './languages.ts';
import type { Layout } from './layout.ts';
import { includesOf, isJustfile, type Makefile, targetOf } from './makefile.ts';
import { outline } from './outline.ts';
import { jsonField, meaningfulLines, runnerSettings, type Settings } from './runners.ts';
import type { Versions } from './versions.ts';

/** Something that a check uses, as lines of text on both sides of the change. */
interface Part {
  path: string;
  role: CheckPart;
  before: string[];
  after: string[];
  layout?: Layout;
}

/** Commands or a program that a check runs, as on the baseline. */
export interface Script {
  folder: string;
  text: string;
  isShell: boolean;
  /** If it is a whole file. */
  path?: string;
}

type Step = Promise<{ parts: Part[]; calls: Call[]; scripts?: Script[] }>;
type CallOf<Kind> = Extract<Call, { kind: Kind }>;

/** Bounds the search: each level may need a git read, and scripts that change folder can call each other forever. */
const MAX_DEPTH = 10;
const scriptOrSettings =
  /^(?:[^.]+|package\.json|Makefile\.\w+)$|config|\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1|awk|mk|ini|go|rs)$/;

const CAN_VERIFY =
  /[(`]|\b(?:import|require|require_relative|use|load|assert|raise|throw|exit|die|abort|fail|global(?:This)?)\b/i;

const LIFECYCLE = /^(?:(?:pre|post)?(?:install|prepare|dependencies)|prepublish|pnpm:devPreinstall)$/;

const mayAffectChecks = (name: string) =>
  scriptOrSettings.test(name) || runnerSettings.some(({ files }) => files.test(name));

export async function alteredChecks(checks: string[], versions: Versions, setup: string[] = []): Promise<Sighting[]> {
  // A folder's name can be that of a make goal.
  const names = [...versions.changed].flatMap((path) => path.split('/'));
  const isNamed = (name: string) => [...checks, ...setup].some((command) => command.includes(name));
  if (checks.length === 0 || !names.some((name) => mayAffectChecks(name) || isNamed(name))) return [];

  const [ofChecks, ofSetup] = await Promise.all([
    followAll(checks, versions),
    // The settings of a tool that only builds are no part of a check.
    followAll(setup, versions, (call) => call.kind !== 'program' || /^p?npm$/.test(call.name)),
  ]);
  const setupParts = [...ofSetup.parts]
    .filter(([key]) => !ofChecks.parts.has(key))
    .map(([, part]): Part => (part.role.kind === 'check_script' ? { ...part, role: { kind: 'setup_script' } } : part));
  return [...ofChecks.parts.values(), ...setupParts].flatMap(({ path, role, before, after, layout }): Sighting[] => {
    const change = versions.changed.has(path) && difference(before, after, layout);
    return change ? [{ path, evidence: { kind: 'check_changed', part: role, difference: change } }] : [];
  });
}

/** The checks themselves, and every script that they lead to. */
export async function scriptsOf(checks: string[], versions: Versions): Promise<Script[]> {
  const { scripts } = await followAll(checks, versions);
  return [...checks.map((text) => ({ folder: '.', text, isShell: true })), ...scripts];
}

async function followAll(commands: string[], versions: Versions, matters = (_: Call) => true) {
  const seen = new Set<string>();
  const parts = new Map<string, Part>();
  const scripts: Script[] = [];
  let calls = commands.flatMap((command) => callsIn(command, '.'));
  for (let depth = 0; depth < MAX_DEPTH && calls.length > 0; depth++) {
    const unseen = calls.filter((call) => matters(call) && seen.size < seen.add(JSON.stringify(call)).size);
    const steps = await Promise.all(unseen.map((call) => follow(call, versions)));
    for (const part of steps.flatMap((step) => step.parts)) parts.set(JSON.stringify([part.path, part.role]), part);
    scripts.push(...steps.flatMap((step) => step.scripts ?? []));
    calls = steps.flatMap((step) => step.calls);
  }
  return { parts, scripts };
}

function follow(call: Call, versions: Versions): Step {
  switch (call.kind) {
    case 'package':
      return followPackageScript(call, versions);
    case 'install':
      return followInstall(call, versions);
    case 'make':
      return followMakeTarget(call, versions);
    case 'script':
      return followScriptFile(call, versions);
    case 'source':
      return followSource(call, versions);
    case 'program':
      return followRunner(call, versions);
  }
}

const readBothVersions = (path: string, versions: Versions) =>
  Promise.all([versions.before(path), versions.after(path)]);

async function followPackageScript(call: CallOf<'package'>, versions: Versions): Step {
  const isCalled = call.name.includes('*') ? picomatch(call.name) : (name: string) => name === call.name;
  const step = await followManifest(call.folder, versions, (old) =>
    old.filter((name) => isCalled(name)).flatMap((name) => [`pre${name}`, name, `post${name}`]),
  );
  const packages = call.anywhere ? changedFolders(versions) : [];
  return { ...step, calls: [...step.calls, ...packages.map((folder) => ({ ...call, folder, anywhere: false }))] };
}

/** An install runs a lifecycle script that is new, too. */
async function followInstall({ folder }: CallOf<'install'>, versions: Versions): Step {
  const nested = changedFolders(versions).filter(
    (other) => (folder === '.' || other.startsWith(`${folder}/`)) && !isFixture(`${other}/`),
  );
  const steps = await Promise.all(
    [...new Set([folder, ...nested])].map((one) =>
      followManifest(one, versions, (old, now) =>
        [...new Set([...old, ...now])].filter((name) => LIFECYCLE.test(name)),
      ),
    ),
  );
  return { parts: steps.flatMap(({ parts }) => parts), calls: steps.flatMap(({ calls }) => calls) };
}

const changedFolders = ({ changed }: Versions) => [...new Set(['.', ...[...changed].flatMap(foldersAbove)])];

/** Follows the package scripts that `choose` picks, given the names of those before and after the change. */
async function followManifest(
  folder: string,
  versions: Versions,
  choose: (old: string[], now: string[]) => string[],
): Step {
  const path = posix.join(folder, 'package.json');
  const [before, after] = (await readBothVersions(path, versions)).map(
    (text) => new Map(Object.entries(jsonField(text, 'scripts') ?? {}).map(([name, script]) => [name, `${script}`])),
  ) as [Map<string, string>, Map<string, string>];
  const names = choose([...before.keys()], [...after.keys()]);
  const lines = (script: string | undefined) => (script === undefined ? [] : [script]);
  const texts = names.flatMap((name) => lines(before.get(name)));
  return {
    parts: names.map((name) => ({
      path,
      role: { kind: 'package_script', name: quote(name) },
      before: lines(before.get(name)),
      after: lines(after.get(name)),
      layout: 'shell',
    })),
    calls: texts.flatMap((text) => callsIn(text, folder)),
    scripts: texts.map((text) => ({ folder, text, isShell: true })),
  };
}

async function followMakeTarget({ folder, files, target }: CallOf<'make'>, versions: Versions): Step {
  const load = async (side: 'before' | 'after') => {
    const existing = async (paths: string[]): Promise<Makefile[]> => {
      const texts = await Promise.all(paths.map(versions[side]));
      return paths.flatMap((path, index) => (texts[index] ? [{ path, text: texts[index] }] : []));
    };
    const [main] = await existing(files);
    const included = includesOf(main?.text ?? '').flatMap((path) => inside(folder, path) ?? []);
    return targetOf(main ? [main, ...(await existing(included))] : [], target);
  };
  const [before, after] = await Promise.all([load('before'), load('after')]);
  const paths = new Set(before.entries.length > 0 ? [...before.entries, ...after.entries].map(({ path }) => path) : []);
  const linesIn = (path: string, { entries }: typeof before) =>
    entries.flatMap((entry) => (entry.path === path ? [...entry.conditions, ...entry.lines] : []));
  const role: CheckPart = target ? { kind: 'make_target', name: quote(target) } : { kind: 'default_make_target' };
  const hiding = files.some(isJustfile) ? [] : await hidingGoals(before.unguarded, after.unguarded, folder, versions);
  return {
    parts: [
      ...[...paths].map((path) => ({ path, role, before: linesIn(path, before), after: linesIn(path, after) })),
      ...hiding,
    ],
    // Each line of a recipe has a shell of its own.
    calls: before.commands.split('\n').flatMap((command) => callsIn(command, folder)),
    scripts: [{ folder, text: before.commands, isShell: true }],
  };
}

/** make takes a goal for done if a file or folder has its name, unless the goal is `.PHONY`. */
async function hidingGoals(before: string[], after: string[], folder: string, versions: Versions): Promise<Part[]> {
  const parts: Part[] = [];
  for (const goal of after.filter((name) => before.includes(name))) {
    const paths = [...versions.changed].filter((path) => `${path}/`.startsWith(`${posix.join(folder, goal)}/`));
    const [path] = paths;
    if (!path || (await Promise.all(paths.map(versions.before))).some((text) => text !== null)) continue;
    parts.push({ path, role: { kind: 'make_goal_name', name: quote(goal) }, before: [], after: [path] });
  }
  return parts;
}

async function followSource({ folder, path }: CallOf<'source'>, { changed }: Versions): Step {
  const files = [...changed].filter((file) => [path, `${path}.rs`].includes(file) || file.startsWith(`${path}/`));
  return { parts: [], calls: files.map((file) => ({ kind: 'script', folder, path: file })) };
}

async function followScriptFile({ folder, path }: CallOf<'script'>, versions: Versions): Step {
  const isShell = /(?:^|\/)[^./]+$|sh$/.test(path);
  const nothing = { parts: [], calls: [] };
  const [before, after] = await readBothVersions(path, versions);
  const language = languageOf(path);
  // A file of test cases is judged by its cases, so that adding one is not reported.
  if (before === null || (language && outline(path, before, language).cases.length > 0)) return nothing;
  // A program that calls, imports and raises nothing verifies nothing, so there is nothing in it to weaken.
  if (!isShell && !CAN_VERIFY.test(before)) return nothing;
  const interpreter = /^#!.*/.exec(before)?.[0] ?? '';
  const isPython = path.endsWith('.py') || interpreter.includes('python');
  const runsInShell = isShell && (interpreter === '' || /sh\b/.test(interpreter));
  const layout = isPython ? 'python' : runsInShell ? 'shell' : 'free';
  const lines = (text: string) => text.split('\n').filter((line) => meaningfulLines(line).length > 0);
  const starts = isShell && !before.includes('\0') ? [...new Set([folder, posix.dirname(path)])] : [];
  return {
    parts: [{ path, role: { kind: 'check_script' }, before: lines(before), after: lines(after ?? ''), layout }],
    calls: [
      ...starts.flatMap((start) => callsIn(/test|spec/i.test(path) ? withoutExamined(before) : before, start)),
      ...(runsInShell ? [] : spawnedBy(before, folder)),
    ],
    scripts: (isShell ? starts : [folder]).map((start) => ({
      folder: start,
      text: before,
      isShell: runsInShell,
      path,
    })),
  };
}

async function followRunner({ folder, name, options }: CallOf<'program'>, versions: Versions): Step {
  const rows = runnerSettings.filter(({ programs }) => programs.test(name));
  if (rows.length === 0) return { parts: [], calls: [] };
  const named = inside(folder, optionValue(options, ['--config', '-c', '--project', '-p', '--settings']) ?? '.');
  const parts = [...versions.changed].flatMap((path) => {
    const known = rows.filter((row) => row.files.test(posix.basename(path)) && appliesTo(row, folder, path));
    if (known.length === 0 && path !== named) return [];
    const lines = (text: string | null) =>
      known.length > 0 ? known.flatMap(({ part }) => part(text ?? '')) : meaningfulLines(text ?? '');
    const role: CheckPart = { kind: 'settings', name: quote(name) };
    return readBothVersions(path, versions).then(([before, after]) => ({
      path,
      role,
      before: lines(before),
      after: lines(after),
    }));
  });
  return { parts: await Promise.all(parts), calls: [] };
}

/** Runners read settings from parent folders and from nested packages, but not from fixtures or examples. */
function appliesTo({ isLocal }: Settings, folder: string, settingsPath: string): boolean {
  const segments = posix.relative(`/${folder}`, `/${posix.dirname(settingsPath)}`).split('/');
  if (segments[0] === '..') return segments.every((step) => step === '..' || step.startsWith('.'));
  return isLocal ? segments[0] === '' : !segments.some((step) => /^(?:fixtures?|examples?|testdata)$/.test(step));
}
