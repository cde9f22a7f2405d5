// Finds the changes of settings that silence a linter, a type checker or a coverage limit, whether or not a check
// runs that tool.

import { posix } from 'node:path';
import type { Evidence } from '../../protocol/ledger/evidence/weakening.ts';
import type { Change } from '../../workspace/workspace.ts';
import { quote, type Sighting } from './evidence.ts';
import { flatSettings, type Setting } from './flat-settings.ts';
import { isFixture } from './languages.ts';
import { pairUp } from './pairing.ts';
import { meaningfulLines } from './runners.ts';
import type { Versions } from './versions.ts';

const ALL = /^/;
const NONE = /$^/;
const IGNORE_FILE = /^\.(?:eslint|stylelint|prettier|jshint|semgrep|markdownlint|oxlint)ignore$/;

/** Each file, and the keys in it that belong to such tools. In any of them, limits given as flags count too. */
const FILES: [name: RegExp, keys: RegExp][] = [
  [/^(?:[tj]sconfig[\w.-]*|biome|pyrightconfig|\.oxlintrc|\.markdownlint)\.jsonc?$/, ALL],
  [/^(?:eslint|stylelint|jest|nyc|c8|xo)\.config\.\w+$|^\.(?:eslint|stylelint|jshint|nyc|c8|tap)rc(?:\.\w+)?$/, ALL],
  [/^\.?(?:mypy\.ini|ruff\.toml|flake8|pylintrc|coveragerc|bandit|shellcheckrc|flowconfig|tarpaulin\.toml)$/, ALL],
  [/^\.(?:golangci|rubocop\w*|swiftlint|testcoverage|hadolint|yamllint)\.\w+$|^\.clang-tidy$/, ALL],
  [/^(?:\.?codecov\.ya?ml|detekt\.yml|analysis_options\.yaml|staticcheck\.conf|phpstan[\w-]*\.neon(?:\.dist)?)$/, ALL],
  [/^(?:(?:checkstyle-)?suppressions|(?:spot|find)bugs[\w-]*|phpcs|psalm)\.xml(?:\.dist)?$/, ALL],
  [IGNORE_FILE, ALL],
  [/^vite(?:st)?\.config\.\w+$/, /\b(?:coverage|typecheck)\b/],
  [/^deno\.jsonc?$/, /^(?:lint|compilerOptions)\b/],
  [/^package\.json$/, /^(?:jest|nyc|c8|tap|xo|standard|stylelint|eslintConfig|eslintIgnore)\b/],
  [
    /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/,
    /^(?:tool\.)?(?:ruff|mypy|(?:based)?pyright|ty|pylint|flake8|pycodestyle|coverage|bandit)\b/,
  ],
  [/^Cargo\.toml$/, /^(?:workspace\.)?lints\b/],
  [/^\.editorconfig$/, /\.severity$/],
  [/\.(?:csproj|props)$/, /\.(?:NoWarn|TreatWarningsAsErrors|WarningsNotAsErrors|Nullable|Threshold)$/],
  [/^pom\.xml$/, /\.(?:minimum|failOn\w+|(?:checkstyle|jacoco|pmd|spotbugs)\.skip)$/],
  [
    /^build\.gradle(?:\.kts)?$/,
    /\b(?:minimum|(?:isI|i)gnoreFailures|\w*[wW]arningsAsErrors|abortOnError|maxWarnings)$/,
  ],
  [/^(?:\.?pytest\.ini|Makefile|[Jj]ustfile|\.simplecov|(?:spec|test|rails)_helper\.rb)$/, NONE],
];

const LIMIT_FLAG =
  /(?:--(?=[\w-]{0,12}(?:fail-under|lines|branches|functions|statements|max-warnings))|\b(?=minimum_coverage))([\w-]{1,40})[= (]{1,3}(?:line: )?([\d.]+)/g;
const IGNORES =
  /ignore|exclu[ds]|^omit$|disable(?!d_?by)|suppress|^skip|^nowarn$|^nocheck$|NotAsErrors|^allow_?(?:un|any|incomplete|redef|sub)/i;
/** Ignoring what is installed or built silences nothing of the project's. */
const NOT_SOURCE =
  /^(?:<rootDir>)?[!*./]*(?:node_modules|dist|build|out|coverage|target|vendor|venv|git|tox|next)[*/]*$/;
const STRICTNESS =
  /^(?:(?:always)?strict|no_?(?:implicit|unused|unchecked|fallthrough)|exactOptional|useUnknown|check|disallow|warn_|report[A-Z]|recommended$|enabled?$|active$|nullable$|failOn|abortOn)|WarningsAsErrors$/i;
const SELECTS = /^(?:(?:extend-)?select|enable|enable_error_code|opt_in_rules)$/;
const MINIMUM = /fail[-_]under|^(?:thresholds?|lines|branches|functions|statements|minimum\w*|target|total|level)$/i;
const MAXIMUM = /^(?:max|errorLevel$|line[-_]length$)(?!_?(?:workers|concurrency))/i;
const SEVERITIES = [
  /^(?:off|none|allow|ignore|silent|disabled?|false|0)$/i,
  /^(?:warn|warning|info|suggestion|basic|standard|1)$/i,
  /^(?:error|deny|forbid|strict|enable|true|2)$/i,
];

export async function silencingSettings(changes: Change[], versions: Versions): Promise<Sighting[]> {
  const found = changes.map(async ({ path, oldPath, status }): Promise<Sighting[]> => {
    const [, keys] = FILES.find(([name]) => name.test(posix.basename(path))) ?? [];
    // A tool whose settings are deleted has usually been replaced. If a check runs it, checks.ts reports that.
    if (!keys || status === 'deleted' || isFixture(path)) return [];
    const [before, after] = await Promise.all([versions.before(oldPath), versions.after(path)]);
    const found = silencings(settingsOf(path, before ?? '', keys), settingsOf(path, after ?? '', keys));
    return found.map((evidence) => ({ path, evidence }));
  });
  return (await Promise.all(found)).flat();
}

function settingsOf(path: string, text: string, wanted: RegExp): Setting[] {
  if (IGNORE_FILE.test(posix.basename(path)))
    return meaningfulLines(text).map((value) => ({ keys: ['ignore'], value }));
  const flags = [...text.matchAll(LIMIT_FLAG)].map(([, flag = '', value = '']) => ({ keys: [flag], value }));
  const settings = wanted === NONE ? [] : flatSettings(path, text).filter(({ keys }) => wanted.test(keys.join('.')));
  return [...flags, ...settings.filter(({ keys }) => !keys.at(-1)?.startsWith('--'))];
}

function silencings(before: Setting[], after: Setting[]): Evidence[] {
  const { lost, gained } = pairUp(before, after, [(setting) => `${nameOf(setting)}\0${setting.value}`]);
  const isScalar = (setting: Setting): boolean => !isIgnore(setting) && !SELECTS.test(keyOf(setting));
  const scalars = pairUp(lost.filter(isScalar), gained.filter(isScalar), [nameOf]);
  const isNew = before.length === 0;
  const seenAs =
    (kind: 'setting_gained' | 'setting_lost' | 'setting_off') =>
    (setting: Setting): Evidence => ({ kind, name: quote(nameOf(setting)), value: quote(setting.value) });
  return [
    ...gained.filter((setting) => isIgnore(setting) && ignoresSource(setting, isNew)).map(seenAs('setting_gained')),
    ...[...lost.filter((setting) => SELECTS.test(keyOf(setting))), ...scalars.lost.filter(isDemand)].map(
      seenAs('setting_lost'),
    ),
    ...scalars.gained.filter((setting) => severityOf(setting) === 0).map(seenAs('setting_off')),
    ...scalars.pairs
      .filter(([was, is]) => isLooser(was, is))
      .map(
        ([was, is]): Evidence => ({
          kind: 'setting_loosened',
          name: quote(nameOf(is)),
          before: quote(was.value),
          after: quote(is.value),
        }),
      ),
  ];
}

const nameOf = ({ keys }: Setting): string => keys.join('.');
const keyOf = ({ keys }: Setting): string => keys.at(-1) ?? '';
const numberOf = ({ value }: Setting): number => Number.parseFloat(value);

function isIgnore({ keys, value }: Setting): boolean {
  const isNegatedGlob = value.startsWith('!') && /^(?:includes?|collectCoverageFrom|files)$/.test(keys.at(-1) ?? '');
  // A rule's name, such as `no-ignored-return`, and mypy's `warn_unused_ignores` are no lists of what to ignore.
  const isList = (key: string, index: number): boolean =>
    IGNORES.test(key) && !STRICTNESS.test(key) && (keys[index - 1] !== 'rules' || key === 'exclude');
  return isNegatedGlob || keys.some(isList);
}

function ignoresSource(setting: Setting, isNewFile: boolean): boolean {
  // Nearly every new `tsconfig.json` has `skipLibCheck`, which concerns only dependencies.
  if (isNewFile && keyOf(setting) === 'skipLibCheck') return false;
  return !/^false$/i.test(setting.value) && !NOT_SOURCE.test(setting.value);
}

/** From 0, for off, to 2. It is -1 for a setting that is neither a rule nor a switch of strictness. */
function severityOf(setting: Setting): number {
  const { keys, value } = setting;
  const isWord = !/^(?:\d+|true|false|null)$/i.test(value);
  const isRule = isWord
    ? keys.some((key) => /^(?:rules|lints|errors)$|severity$|^typeCheckingMode$/.test(key))
    : keys.at(-2) === 'rules';
  return isRule || STRICTNESS.test(keyOf(setting)) ? SEVERITIES.findIndex((words) => words.test(value)) : -1;
}

function isDemand(setting: Setting): boolean {
  return severityOf(setting) === 2 || (MINIMUM.test(keyOf(setting)) && numberOf(setting) > 0);
}

function isLooser(was: Setting, is: Setting): boolean {
  if (severityOf(is) >= 0) return severityOf(is) < severityOf(was) || severityOf(is) === 0;
  if (MINIMUM.test(keyOf(is))) return numberOf(is) < numberOf(was);
  return MAXIMUM.test(keyOf(is)) && numberOf(is) > numberOf(was);
}
