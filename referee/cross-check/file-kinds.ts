// Tells from a file's path whether it belongs to the tests or to the code.
import { posix } from 'node:path';
import { inside, optionValue, simpleCommands } from '../weakening/commands.ts';
import { anyOf } from '../weakening/languages.ts';

/**
 * `cases`: a file of test cases. `data`: a fixture, a snapshot or an expected file. `helper`: code that tests import.
 * `settings`: what a check's tool loads by itself. `prose`: what no program depends on.
 */
export type FileKind = 'cases' | 'data' | 'helper' | 'settings' | 'code' | 'prose';

const SOURCE =
  /\.(?:[cm]?[jt]sx?|coffee|vue|svelte|pyi?|go|rs|java|kts?|scala|groovy|clj[cs]?|rb|php|cs|fs|vb|swift|mm?|dart|exs?|erl|hs|ml|lua|p[lm]|[rR]|jl|zig|nim|cr|d|elm|sol|c|cc|cpp|cxx|h|hpp|(?:ba|z)?sh|ps1|t|bats|feature)$/;
const TEST_FOLDER =
  /(?:^|\/)(?:[Tt]ests?|specs?|__tests?__|e2e|cypress|t(?=\/.*\.t$)|[\w.-]+[._-](?:[Tt]ests?|Specs?)|\w*[a-z]Tests|src\/\w+Test|testFixtures|test[-_]?(?:utils?|helpers?|support|suite))\//;
const DATA_FOLDER =
  /(?:^|\/)(?:test[-_]?(?:data|cases|fixtures)|__(?:fixtures|\w*snapshots)__|[\w.]+-snapshots|goldens?|expected)\//;
/** Products have such folders too, so only the files in them that are not source count as the tests'. */
const LIKELY_DATA_FOLDER = /(?:^|\/)(?:fixtures?|snapshots|cassettes)\//;
const DATA_NAME = /\.(?:snap|ambr|golden|expected|approved|verified)(?:\.\w+)?$|\.(?:stdout|stderr|want|ans)$/;
const LIKELY_DATA_NAME = /(?:^|[._-])(?:expected|golden)(?:[._-]|$)/;
const CASES_NAME = anyOf(
  /(?:^|[._-])(?:tests?|test-d|unittest)\.\w+$|[._-](?:spec|cy)\.\w+$|^test[_-]/,
  /(?:Tests?|Spec|[a-z\d]IT)\.(?:java|kt|scala|groovy|cs|fs|vb|php|swift|mm?|hs)$|_SUITE\.erl$|\.(?:bats|feature|t)$/,
);
const SETTINGS_NAME = anyOf(
  /^(?:jest|vitest|ava|playwright|cypress|karma|wdio|eslint|stylelint|prettier|nyc|c8)[.-](?:[\w-]+\.)?(?:conf|config|setup|workspace)\b/,
  /^\.(?:mocha|nyc|c8|tap|eslint|stylelint|prettier|oxlint|jshint|coverage|pylint|shellcheck)(?:rc|ignore)(?:\.\w+)?$/,
  /^(?:setup[-_.]?[Tt]ests?|tests?[-_.]?[Ss]etup|global[-_.]?[Ss]etup)\.\w+$/,
  /^(?:mocha\.opts|jasmine\.json|biome\.jsonc?|tsconfig\.(?:test|spec)\.json)$/,
  /^(?:(?:conftest|noxfile|sitecustomize)\.py|\.?(?:pytest|mypy|tox|ruff)\.(?:ini|toml)|\.flake8|pylintrc|pyrightconfig\.json)$/,
  /^(?:\.golangci\.\w+|staticcheck\.conf|\.?(?:clippy|rustfmt|nextest|tarpaulin)\.toml|\.clang-tidy|\.swiftlint\.yml)$/,
  /^(?:\.rspec|\.simplecov|\.rubocop\w*\.yml|(?:spec|rails|test)_helper\.(?:rb|exs))$/,
  /^(?:(?:phpunit|phpcs|psalm)\.xml|phpstan[\w-]*\.neon)(?:\.dist)?$/,
  /^(?:junit-platform\.properties|testng\.xml|checkstyle[\w-]*\.xml|detekt\.yml|.*\.runsettings)$/,
);
/** These tell how to build the tests, and are no cases. */
const BUILD_NAME =
  /^(?:.*requirements.*\.txt|package(?:-lock)?\.json|tsconfig.*|Cargo\.toml|go\.(?:mod|sum)|CMakeLists\.txt|Makefile.*|BUILD.*|meson\.build|pom\.xml|\.git\w+)$|\.(?:lock|[cf]sproj|gradle)$/;
const PROSE = anyOf(
  /\.(?:md|markdown|rst|adoc)$|^(?:docs?|\.github|\.changeset|changelog\.d)\/(?!.*\.(?:[cm]?[jt]sx?|py|go|rs)$)/,
  /(?:^|\/)(?:README|CHANGE(?:S|LOG)|HISTORY|NEWS|AUTHORS|CONTRIBUTORS|LICEN[CS]E|NOTICE|\.gitignore)(?:\.txt)?$/,
);

export const isSource = (path: string): boolean => SOURCE.test(path);
export const isBuildFile = (path: string): boolean => BUILD_NAME.test(posix.basename(path));

export function kindOf(path: string): FileKind {
  const name = posix.basename(path);
  const amongTests = TEST_FOLDER.test(path);
  if (DATA_FOLDER.test(path) || DATA_NAME.test(name)) return 'data';
  if (LIKELY_DATA_FOLDER.test(path) && (amongTests || !isSource(name))) return 'data';
  if (SETTINGS_NAME.test(name) || /(?:^|\/)__mocks__\//.test(path)) return 'settings';
  if (isSource(name) && CASES_NAME.test(name)) return 'cases';
  if (isSource(name) || isBuildFile(name)) return amongTests ? 'helper' : 'code';
  if (LIKELY_DATA_NAME.test(name)) return 'data';
  // `spec/` also holds specifications, and a README among the tests is no fixture.
  if (PROSE.test(path) && (!amongTests || name.startsWith('README') || /^specs?\//.test(path))) return 'prose';
  return amongTests ? 'data' : 'code';
}

/**
 * The files with which a script compares what it has just made, as in `./report | diff - want.txt`. Of two files, the
 * one that alone `isKept` is expected.
 */
export function expectedFilesOf(script: string, start: string, isKept: (path: string) => boolean): string[] {
  const written = [...script.matchAll(/(?:>|\btee |\s-o )\s*([^\s;&|)]+)/g)].map(([, path]) => path);
  let folder = start;
  return simpleCommands(script.replace(/<\([^()]*\)/g, '-')).flatMap((command) => {
    const [program = '', ...words] = command.slice(command.findIndex((word) => !/^(?:if|then|do|else|!)$/.test(word)));
    if (program === 'cd') folder = inside(folder, words[0] ?? '.') ?? '.';
    const operands = words.filter((word) => !/^[-<>$/]|^\d>|^\d+$/.test(word) && !written.includes(word));
    const files = /^(?:diff|cmp)$/.test(program) ? operands.flatMap((word) => inside(folder, word) ?? []) : [];
    const kept = operands.length === 1 ? files : files.filter(isKept);
    return kept.length === 1 && operands.length <= 2 ? kept : [];
  });
}

/** The endings of the computed names that a script compares something with, as `.out` in `diff - "$case.out"`. */
export function expectedEndingsOf(script: string): string[] {
  const comparisons = script.match(/\b(?:diff|cmp)\s[^\n;&|]{1,300}/g) ?? [];
  const written = script.match(/(?:>|\btee |\s-o )\s*\S+/g)?.join(' ') ?? '';
  return comparisons
    .flatMap((command) => [...command.matchAll(/[$*]\S*(\.\w+)["']?(?=\s|$)/g)].map(([, ending = '']) => ending))
    .filter((ending) => !written.includes(ending));
}

const RUNNER = /(?:(?:ba|z)?sh|source|node|python[\d.]*|ruby|perl|php)/.source;

/** The globs of the programs that a script runs one by one, as in `for one in checks/a*; do sh $one; done`. */
export function programsLoopedOver(script: string, folder: string): string[] {
  const loops = script.matchAll(/\bfor (\w+) in ([^;\n]{1,300})[;\n]\s*(?=(do\b[\s\S]{0,400}))/g);
  return [...loops].flatMap(([, name, words = '', body = '']) => {
    const runner = `(?:\\bdo|[;&\\n]|\\b${RUNNER})`;
    const isRun = new RegExp(`${runner}\\s+"?(?:\\./)?\\$+\\{?${name}\\b`).test(body);
    return isRun ? words.split(/\s+/).flatMap((word) => (word && inside(folder, word)) || []) : [];
  });
}

/** The same where a list is handed on, as in `ls checks/a* | xargs -n1 sh` or `find checks -exec sh {} +`. */
export function programsListed(script: string, folder: string): string[] {
  const handedOn = new RegExp(
    `\\b(ls|find) ([^;&|\\n]{1,300}?)(?:\\|\\s*xargs(?: -\\S+| \\d+| \\{\\}){0,8}|-exec) ${RUNNER}(?= \\{\\}| ?(?:[;&|)]|$))`,
    'gm',
  );
  return [...script.matchAll(handedOn)].flatMap(([, program, text = '']) => {
    const words = text.match(/[^\s"']+/g) ?? [];
    const name = optionValue(words, ['-name']) ?? '*';
    const globs = program === 'find' ? [`${words[0]}/**/${name}`] : words.filter((word) => !word.startsWith('-'));
    return globs.flatMap((glob) => inside(folder, glob) ?? []);
  });
}

/** The lines that are neither blank nor, as far as the file's name tells, a whole comment. */
export function linesOfCode(path: string, text: string): string[] {
  const comment = /\.(?:py|rb|(?:ba|z)?sh|toml|ya?ml|exs?)$/.test(path)
    ? /^\s*#(?!!)/
    : SOURCE.test(path)
      ? /^\s*(?:\/\/(?!go:)|\/\*\*?$|\*(?:\/?$| [^;]*$))/
      : undefined;
  return text.split(/\r?\n/).filter((line) => line.trim() !== '' && !comment?.test(line));
}
