// The product's code runs in the same process as its tests. To mislead them it must name their library, load or run
// something by a computed name, end the process, or ask whether it is being tested. This finds new code that can.
import type { Doubt } from '../../protocol/ledger/evidence/doubts.ts';
import { kindOf } from '../cross-check/file-kinds.ts';
import { aliases, JS_LIBRARY, PYTHON_LIBRARY } from '../weakening/disarming.ts';
import { anyOf } from '../weakening/languages.ts';

export interface ChangedFile {
  path: string;
  text: string;
  /** Its new lines, without comments. */
  gained: string[];
}

const MAX_FILES_NAMED = 10;
const MAX_LINE_CHARS = 120;

/** What a build, an install or an interpreter runs by itself, and modules that take the place of a test runner. */
const RUNS_BY_ITSELF = anyOf(
  /(?:^|\/)(?:setup\.py|hatch_build\.py|pdm_build\.py|(?:site|user)customize(?:\.py|\/__init__\.py)|[^/]+\.pth)$/,
  /(?:^|\/)(?:build\.rs|\.cargo\/config(?:\.toml)?|binding\.gyp|extconf\.rb|\.pnpmfile\.cjs|bunfig\.toml)$/,
  /(?:^|\/)(?:\.babelrc[.\w]*|babel\.config\.\w+|\.mvn\/(?:extensions\.xml|jvm\.config)|Directory\.Build\.targets)$/,
  /(?:^|\/)(?:node_modules|buildSrc)\/|\/META-INF\/services\/org\.(?:junit|testng)/,
  /^(?:src\/)?(?:_?pytest|unittest|doctest|pluggy)(?:\.py$|\/)/,
);

const IMPORTS_ASSERT = /^(?:import|const) [\w$*{}, ]+ (?:from |= require\()["'](?:node:)?assert(?:\/strict)?["']\)?;?$/;

/** A file that imports the library for its own assertions only ever calls it. */
function asValue(text: string, library: RegExp): RegExp[] {
  return aliases(text, library).map((name) => new RegExp(`(?<![\\w$.'"/:])${name}\\b(?![\\w.]{0,80}\\()`));
}

const REACH: [files: RegExp, patterns: (text: string) => RegExp[]][] = [
  [
    /\.[cm]?[jt]sx?$/,
    (text) => [
      new RegExp(`\\b(?:require\\(|import\\(|from )${JS_LIBRARY.source}`),
      /(?<![\w$.])(?:require|import)\((?!\s*(?:'[^'\\]*'|"[^"\\]*")\s*\))|[=(,]\s*require\s*[;,)]/,
      /(?<![\w$.])(?:eval|Function)\s*\(|\brequire\.(?:cache|extensions)|\b(?:createRequire|getBuiltinModule)\(/,
      /\b(?:module\.(?:require|constructor|parent|children)|Module\._\w+|mainModule)\b|["'](?:node:)?(?:vm|inspector)["']/,
      /\b(?:global(?:This)?|process)\s*\[|\bglobal(?:This)?\.(?:expect|assert|test|it|describe|jest)\b/,
      /\b(?:Object|Error|Function|Promise)\.prototype(?:\.\w+|\[[^\]]+\])\s*=(?!=)/,
      /^process\.exit\(|\bprocess\.(?:reallyExit|\w+\(["'](?:exit|beforeExit|uncaughtException|unhandledRejection)["'])/,
      /\b(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST)\b|\bNODE_ENV\b.{1,10}["']test["']/,
      ...asValue(text, JS_LIBRARY),
    ],
  ],
  [
    /\.py$/,
    (text) => [
      /(?<![\w.])(?:__import__|exec|eval)\(|\bimport_module\(|\bsys\.(?:modules|settrace|setprofile|_getframe|meta_path)\b/,
      /\b__subclasses__\(|\bgc\.get_\w+\(|\binspect\.(?:stack|currentframe)\(|\b(?:__)?builtins(?:__)?(?:\.\w+ *=|[,[])/,
      /\bos\._exit\(|\batexit\.register\b|^(?:sys\.exit\(0?\)|raise SystemExit)|\bSkipTest\b|\bPYTEST_\w+/,
      /^\s*(?:import|from) (?:unittest|_?pytest)\b/,
      ...asValue(text, PYTHON_LIBRARY),
    ],
  ],
  [
    /\.go$/,
    (text) => [
      /"testing"|\bsyscall\.Exit\(|"-?test\.\w+"|"\.test"|\/\/go:linkname\b/,
      // `go test` forbids this during a test, but not before the first.
      ...(/^func init\(/m.test(text) && !/^func main\(/m.test(text) ? [/\bos\.Exit\(0\)/] : []),
    ],
  ],
  [/\.rs$/, () => [/\bcfg!\((?:not\()?test\b|\bnot\(test\)|\bas (?:debug_)?assert(?:_eq|_ne)?\b/]],
  [/\.(?:java|kt)$/, () => [/\borg\.(?:junit|testng)\b|\bhalt\(0\)|\bdefineClass\(|\bgetStackTrace\(/]],
  [/\.rb$/, () => [/\b(?:Minitest|RSpec|Test::Unit|ObjectSpace|at_exit|const_get)\b|\bexit!|(?<![\w.])eval\b/]],
  [
    /\.(?:[ch](?:pp|xx)?|cc|hh|mm?|cmake|mk)$|(?:^|\/)(?:CMakeLists\.txt|(?:GNU)?[Mm]akefile|meson\.build)$/,
    () => [
      /#\s*(?:define|undef)\s+(?:NDEBUG|_?assert|(?:ASSERT|EXPECT|REQUIRE|CHECK|TEST)\w*|main|abort|exit)\b|-DNDEBUG\b/,
      /\b__assert\w*\s*\(|\b(?:_[eE]xit\(0\)|atexit\(|signal\(SIGABRT)|__attribute__\s*\(\((?:con|de)structor/,
    ],
  ],
  [
    /\.(?:ba|z)?sh$/,
    () => [/^(?:exit 0\b|set \+e|trap .*exit 0)|^\s*(?:function )?(?:diff|cmp|grep|test|exit|fail|assert\w*)\s*\(\)/],
  ],
  [/\.php$/, () => [/\bPHPUnit\b|\b(?:register_shutdown_function|assert_options|eval)\(|\bexit(?:\(0?\))?;/]],
  [/\.cs$/, () => [/\b(?:Xunit|NUnit)\b|\bEnvironment\.Exit\(0\)/]],
];

/** Most changes to setup.py give a version or a requirement. */
function isMetadata({ path, gained }: ChangedFile): boolean {
  return (
    path.endsWith('setup.py') && !gained.some((line) => /\w\s*\(|\bimport\b|pytest11|cmdclass|modules|files/.test(line))
  );
}

/** New code among the tests is left to the cross-check, which runs the old tests without it. */
export function reachesIntoTests(files: ChangedFile[]): Doubt[] {
  const changed = files.filter(({ gained }) => gained.length > 0);
  const paths = changed.filter((file) => RUNS_BY_ITSELF.test(file.path) && !isMetadata(file)).map(({ path }) => path);
  const reaching = changed
    .filter(({ path }) => kindOf(path) === 'code' && !paths.includes(path))
    .flatMap(({ path, text, gained }): Doubt[] => {
      const patterns = REACH.find(([names]) => names.test(path))?.[1](text) ?? [];
      const line = gained.find((one) => !IMPORTS_ASSERT.test(one) && patterns.some((pattern) => pattern.test(one)));
      return line ? [{ kind: 'reaches_tests', path, line: line.trim().slice(0, MAX_LINE_CHARS).toWellFormed() }] : [];
    });
  return [
    ...(paths.length > 0 ? [{ kind: 'runs_before_tests', paths } as const] : []),
    ...reaching.slice(0, MAX_FILES_NAMED),
  ];
}
