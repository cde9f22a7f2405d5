// Finds what a shell command calls. It only reads the command's words, so functions and most variables are not followed.
import { posix } from 'node:path';

export type Call =
  /** `anywhere`: in every package of a workspace. A name may be a glob. */
  | { kind: 'package'; folder: string; name: string; anywhere: boolean }
  /** An install, which runs the lifecycle scripts of the package and of its workspaces. */
  | { kind: 'install'; folder: string }
  /** No target means the default one. */
  | { kind: 'make'; folder: string; files: string[]; target: string | undefined }
  | { kind: 'script'; folder: string; path: string }
  /** A folder of source that a tool builds and runs, as in `go run ./cmd/check`. */
  | { kind: 'source'; folder: string; path: string }
  /** Any word that may name a test runner, with the words after it. */
  | { kind: 'program'; folder: string; name: string; options: string[] };

const PROGRAM = /(?<=^|[;&\n(])(?![^\n;&|]{0,300}(?:test|spec|check|verif|valid|lint))[^\n;&|()`]{1,300}/.source;
/** A program whose output is compared with a file is what the check examines, unless its name says otherwise. */
const COMPARED_PROGRAM = new RegExp(`${PROGRAM}(?=\\|\\s*(?:diff|cmp)\\s)`, 'gi');
const EXAMINED_PROGRAM = new RegExp(`${PROGRAM}(?=\\|\\s*grep\\s)|(?<=\\$\\()${PROGRAM}`, 'gi');

const OWN_FOLDER = /\$\(dirname [^()\n]{1,40}\)|\$\{(?:0|BASH_SOURCE(?:\[0\])?)%\/\*\}/g;

const NAMES_SCRIPT = /\b(\w{1,80})=["']?([\w./-]{1,200}\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl))\b/g;

/** A script's own folder becomes a variable, so that a path below it stays one word, and a script's name is filled in. */
function plain(script: string): string {
  const values = new Map([...script.matchAll(NAMES_SCRIPT)].map(([, name, value]) => [name, value]));
  return script
    .replace(OWN_FOLDER, '$HERE')
    .replace(/\$(\w+)|\$\{(\w+)\}/g, (use, bare, braced) => values.get(bare ?? braced) ?? use);
}

/** The scripts that a program may start, where their names say that they verify something. */
export function spawnedBy(program: string, folder: string): Call[] {
  if (!/\b(?:subprocess|child_process|execa|system)\b/.test(program)) return [];
  const names = program.match(/(?<=["'` ])[\w./-]{1,200}\.(?:(?:ba|z)?sh|[cm]?js|py|rb)(?=["'` ])/g) ?? [];
  return names
    .filter((name) => /test|spec|check|verif|valid|lint/i.test(name))
    .flatMap((name) => scriptCall(name, folder));
}

/** In a script of tests, so is one whose output is searched or captured. */
export const withoutExamined = (script: string): string => plain(script).replace(EXAMINED_PROGRAM, '');

export function callsIn(command: string, start: string): Call[] {
  let folder = start;
  return simpleCommands(plain(command).replace(COMPARED_PROGRAM, '')).flatMap((words) => {
    if (words[0] !== 'cd') return callsOf(words, folder);
    // When `cd` is given a computed path, that path is nearly always the repository's root.
    folder = inside(folder, words[1] ?? '.') ?? '.';
    return [];
  });
}

/** The path from the repository's root, if it is in the repository and holds no variable. */
export function inside(folder: string, path: string): string | undefined {
  const joined = posix.join(folder, path).replace(/(?<=.)\/$/, '');
  return /^[/~]|[$\p{Cc}]/u.test(path) || /^\.\.(?:\/|$)/.test(joined) ? undefined : joined;
}

const MAX_WORDS = 100;

/** Quotes are dropped, so commands inside `sh -c '…'` and similar wrappers are found too. */
export function simpleCommands(text: string): string[][] {
  return text
    .replaceAll('\\\n', ' ')
    .replace(/\$\(MAKE\)/g, 'make')
    .split(/[\n;&|()`]/)
    .map((command) => command.match(/(?:[^\s"']|"[^\s"]*"|"[^"$]{1,200}\.\w{1,4}"(?=\s|$))+/g) ?? [])
    .map((words) => words.slice(0, MAX_WORDS).map((word) => word.replace(/"|^[@+]+/g, '')))
    .filter(([first]) => first !== undefined && !/^(?:#|echo$|printf$)/.test(first));
}

const interpreter = /^(?:(?:ba|z|da)?sh|source|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|pwsh|java)$/;
const prefix =
  /^(?:\w+=.*|-.*|\d+[smh]?|[!{]|if|then|else|do|env|cross-env|exec|time|timeout|nice|npx|uv|poetry|run|c8|nyc|(?:ba|z|da)?sh|bundle|dotenv|xvfb-run)$/;
const allPackagesOption = /^(?:--workspaces?|-ws?|-r|--recursive|--filter|-F|workspaces?|turbo|lerna|nx)(?:=|$)/;
const optionWithValue = /^(?:--prefix|--cwd|--dir|--directory|-C|-f|--file|--workspace|-w|--filter|-F|workspace)$/;

function callsOf(words: string[], folder: string): Call[] {
  const first = words.findIndex((word) => !prefix.test(word));
  return words.flatMap((word, index): Call[] => {
    const name = posix.basename(word);
    const options = words.slice(index + 1);
    const scripts = [];
    if (index === first && word.includes('/')) scripts.push(word);
    if (interpreter.test(name) || (index === first && word === '.')) scripts.push(...scriptsRunBy(options));
    if (/^(?:[gm]?awk|jq|sed)$/.test(name)) scripts.push(...valuesOf(options, /^-f$/));
    return [
      { kind: 'program', folder, name, options },
      ...scripts.flatMap((script) => scriptCall(script, folder)),
      ...packageCalls(name, options, folder),
      ...makeCalls(name, options, folder),
      ...sourceCalls(name, options, folder),
    ];
  });
}

const PRELOADS = /^(?:-r|--require|--import|--loader)$/;
const INTERPRETER_OPTION_WITH_VALUE = /^(?:-[a-z]*o|-[WX]|--env-file|--conditions|--test-reporter)$/;

const valuesOf = (options: string[], flag: RegExp): string[] =>
  options.flatMap((word, index) => {
    const [name = '', value = options[index + 1]] = word.split('=');
    return flag.test(name) && value ? value : [];
  });

function scriptsRunBy(options: string[]): string[] {
  const preloaded = valuesOf(options, PRELOADS).filter((value) => value.startsWith('.'));
  return [
    ...preloaded,
    ...scriptOf(options.filter((_, index) => !INTERPRETER_OPTION_WITH_VALUE.test(options[index - 1] ?? ''))),
  ];
}

/** What an interpreter runs: a module, or its first operand unless it was given code or test files. */
function scriptOf(options: string[]): string[] {
  const module = optionValue(options.slice(0, 4), ['-m'])?.replaceAll('.', '/');
  if (module) return [`${module}.py`, `${module}/__main__.py`];
  const operand = options.findIndex(
    (word, index) => !/^-|^(?:run|<)$/.test(word) && !PRELOADS.test(options[index - 1] ?? ''),
  );
  const inline = options.slice(0, operand).some((word) => /^(?:-[cmp]|--eval|--test|--check)$/.test(word));
  return operand < 0 || inline ? [] : options.slice(operand, operand + 1);
}

function scriptCall(script: string, folder: string): Call[] {
  const path = inside(folder, script.replace(/^\$\{?\w+\}?\/|^\/(?=[^/]+$)/, ''));
  return path ? [{ kind: 'script', folder, path }] : [];
}

function sourceCalls(program: string, options: string[], folder: string): Call[] {
  const [verb, operand] = operandsOf(options);
  const named = optionValue(options, ['--bin', '--example', '-p', '--package']);
  const ofCargo =
    verb === 'run' && named ? [named, `src/bin/${named}`, `examples/${named}`] : verb === 'xtask' ? [verb] : [];
  const places = program === 'cargo' ? ofCargo : program === 'go' && verb === 'run' && operand ? [operand] : [];
  return places.flatMap((place) => inside(folder, place) ?? []).map((path) => ({ kind: 'source', folder, path }));
}

const INSTALL = /^(?:i|install|ci|clean-install|add|up|update|upgrade|rebuild|link|c?it|install-(?:ci-)?test)$/;

function packageCalls(program: string, options: string[], start: string): Call[] {
  const folder = inside(start, optionValue(options, ['--prefix', '--cwd', '--dir', '-C']) ?? '.');
  const operands = operandsOf(options).filter((word) => !/^(?:run|run-script|workspaces|foreach|run-many)$/.test(word));
  let names: string[] = [];
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program) || (program === 'node' && options[0] === '--run')) {
    names = operands.slice(0, 1).map((name) => (name === 't' ? 'test' : name));
  }
  if (/^(?:run-[sp]|npm-run-all2?|turbo|lerna|nx)$/.test(program)) names = operands;
  if (program.startsWith('npm:')) names = [program.slice('npm:'.length)];
  const anywhere = [program, ...options].some((word) => allPackagesOption.test(word));
  if (!folder) return [];
  const installs =
    /^(?:npm|pnpm|yarn|bun)$/.test(program) &&
    INSTALL.test(operands[0] ?? (program === 'yarn' ? 'install' : '')) &&
    !options.some((word) => /^--ignore-scripts(?:=true)?$/.test(word));
  const calls = names.map((name): Call => ({ kind: 'package', folder, name, anywhere }));
  return installs ? [...calls, { kind: 'install', folder }] : calls;
}

function makeCalls(program: string, options: string[], start: string): Call[] {
  const folder = inside(start, optionValue(options, ['-C', '--directory']) ?? '.');
  if (!folder || !/^(?:g?make|just)$/.test(program)) return [];
  const named = optionValue(options, ['-f', '--file']);
  const usual = program === 'just' ? ['justfile', 'Justfile'] : ['GNUmakefile', 'makefile', 'Makefile'];
  const files = (named ? [named] : usual).flatMap((file) => inside(folder, file) ?? []);
  const targets = operandsOf(options).filter((word) => !/[=<>]|^\d+$/.test(word));
  return (targets.length > 0 ? targets : [undefined]).map((target) => ({ kind: 'make', folder, files, target }));
}

function operandsOf(options: string[]): string[] {
  return options.filter((word, index) => !word.startsWith('-') && !optionWithValue.test(options[index - 1] ?? ''));
}

export function optionValue(options: string[], flags: string[]): string | undefined {
  for (const [index, word] of options.entries()) {
    const [flag = '', value] = word.split('=');
    if (flags.includes(flag)) return value ?? options[index + 1];
  }
  return undefined;
}
