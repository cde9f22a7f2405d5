// Lists where each runner keeps its settings. In a file shared with other tools, only the runner's part is compared.
import { blockLength } from './outline.ts';

export interface Settings {
  programs: RegExp;
  files: RegExp;
  /** True if the runner ignores such files in subfolders of the folder where it runs. */
  isLocal?: boolean;
  /** Extracts the lines that the runner reads. */
  part(text: string): string[];
}

export function meaningfulLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !/^(?:$|#(?!!)|\/\/|\/\*\*?(?:$| )|\*(?:$| |\/))/.test(line));
}

/** A field of a JSON object. Invalid JSON gives undefined, so breaking the file counts as changing the field. */
export function jsonField(text: string | null, key: string): unknown {
  try {
    return JSON.parse(text ?? '')[key];
  } catch {
    return undefined;
  }
}

const field = (key: string) => (text: string) => meaningfulLines(JSON.stringify(jsonField(text, key), null, 1) ?? '');

const lines = (pattern: RegExp) => (text: string) => meaningfulLines(text).filter((line) => pattern.test(line));

/** Sections of a TOML or INI file. */
const sections = (header: RegExp) => (text: string) =>
  text
    .split(/^(?=\[)/m)
    .filter((section) => header.test(section.split('\n', 1)[0] ?? ''))
    .flatMap(meaningfulLines);

/** Lines that match, each with the lines that are indented below it. */
const blocks = (header: RegExp) => (text: string) => {
  const found: string[] = [];
  const line = /^([ \t]*)(.*)\n?/gm;
  for (let match = line.exec(text); match?.[0]; match = line.exec(text)) {
    if (!header.test(match[2]?.slice(0, 200) ?? '')) continue;
    const start = line.lastIndex - 1;
    line.lastIndex = start + blockLength(text.slice(start), match[1]?.length ?? 0) + 1;
    found.push(text.slice(match.index, line.lastIndex));
  }
  return found.flatMap(meaningfulLines);
};

const surefire = (text: string) => [
  ...lines(/<(?:skipTests|skipITs|maven\.test\.(?:skip|failure\.ignore)|testSourceDirectory)>/)(text),
  ...text
    .split('<plugin>')
    .filter((plugin) => /<artifactId>maven-(?:surefire|failsafe)-plugin/.test(plugin.split('</plugin>', 1)[0] ?? ''))
    .flatMap((plugin) => plugin.split('</plugin>', 1))
    .flatMap(lines(/<(?:skip\w*|(?:ex|in)clude\w*|groups|test|testFailureIgnore|phase|rerun\w+)>/)),
];

const pytest = /^(?:pytest|py\.test|tox|nox)$/;
const pythonProject = /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/;
const packageJson = /^package\.json$/;
const row = (programs: RegExp, files: RegExp, part = meaningfulLines): Settings => ({ programs, files, part });

export const runnerSettings: Settings[] = [
  row(/^p?npm$/, /^\.npmrc$/, lines(/^(?:script-shell|node-options|ignore-scripts|if-present|workspaces?)\b/)),
  // Scripts read these as `$npm_package_config_…`.
  row(/^p?npm$/, packageJson, field('config')),
  row(/^pnpm$/, /^pnpm-workspace\.yaml$/, blocks(/^packages:/)),
  row(/^jest(?:\.js)?$/, /^jest\.config\.\w+$/),
  row(/^(?:jest(?:\.js)?|react-scripts)$/, packageJson, field('jest')),
  row(/^vitest$/, /^vitest\.(?:config|workspace)\.\w+$/),
  row(/^vitest$/, /^vite\.config\.\w+$/, blocks(/\btest: /)),
  row(/^_?mocha$/, /^(?:\.mocharc\.\w+|mocha\.opts)$/),
  row(/^_?mocha$/, packageJson, field('mocha')),
  row(/^ava$/, /^ava\.config\.\w+$/),
  row(/^ava$/, packageJson, field('ava')),
  row(
    /^(?:playwright|cypress|karma|jasmine)$/,
    /^(?:(?:playwright|cypress)\.config\.\w+|karma\.conf\.\w+|jasmine\.json)$/,
  ),
  row(/^(?:nyc|c8)$/, /^\.(?:nyc|c8)rc(?:\.\w+)?$/),
  { ...row(/^tsc$/, /^tsconfig\.json$/), isLocal: true },
  row(/^eslint$/, /^(?:eslint\.config\.\w+|\.eslintrc(?:\.\w+)?|\.eslintignore)$/),
  row(/^biome$/, /^biome\.jsonc?$/, lines(/^(?!"\$schema")/)),
  row(pytest, /^\.?pytest\.(?:ini|toml)$/),
  row(pytest, pythonProject, sections(/^\[(?:tool[.:])?pytest/)),
  row(pytest, /^conftest\.py$/, blocks(/^def pytest_(?:collection|ignore_collect|runtest|sessionfinish|pyfunc_call)/)),
  row(/^tox$/, pythonProject, sections(/^\[(?:testenv\]|tool\.tox\.env_run_base)/)),
  row(/^nox$/, /^noxfile\.py$/),
  row(/^mypy$/, /^(?:\.?mypy\.ini|pyproject\.toml|setup\.cfg)$/, sections(/^\[+(?:tool\.)?mypy/)),
  row(/^ruff$/, /^\.?ruff\.toml$/),
  row(/^ruff$/, pythonProject, sections(/^\[tool\.ruff/)),
  // `go test ./...` passes over a folder that has become a module of its own.
  row(/^go$/, /^go\.mod$/, (text) => lines(/^module /)(text).map(() => 'module')),
  row(/^golangci-lint$/, /^\.golangci\.\w+$/),
  row(/^cargo$/, /^Cargo\.toml$/, (text) =>
    sections(/^\[(?!\[(?:bench|example))/)(text).filter((line) =>
      /^(?:(?:auto|doc)?tests?|harness) *= *false/.test(line),
    ),
  ),
  row(/^nextest$/, /^nextest\.toml$/),
  row(/^mvnw?$/, /^pom\.xml$/, surefire),
  row(/^mvnw?$/, /^maven\.config$/),
  row(/^gradlew?$/, /^build\.gradle(?:\.kts)?$/, (text) =>
    blocks(/^(?:tasks\.)?test\b|[<(]Test[>)]|named\(["']test["']/)(text).filter((line) =>
      /\b(?:(?:ex|in)clude\w*|ignoreFailures|enabled|isEnabled|onlyIf|use(?:JUnit|TestNG)\w*)\b/.test(line),
    ),
  ),
  row(/^gradlew?$/, /^settings\.gradle(?:\.kts)?$/, lines(/^include\b/)),
  row(/^(?:rspec|rake)$/, /^\.rspec$/),
  row(
    /^(?:rspec|rake)$/,
    /^(?:spec|rails)_helper\.rb$/,
    lines(/\.(?:filter_run\w*|(?:exclude_)?pattern|failure_exit_code)\b/),
  ),
  row(/^rake$/, /^Rakefile$/, blocks(/TestTask|RakeTask|^task\W+(?:default|test|spec)\b/)),
  row(/^rubocop$/, /^\.rubocop\.yml$/),
  row(/^dotnet$/, /\.runsettings$/),
  row(
    /^dotnet$/,
    /\.(?:csproj|props)$/,
    lines(/<IsTestProject>false|<VSTestTestCaseFilter|<Compile Remove=.{0,200}Test/),
  ),
];
