// Tells from its words what a command of the worker's was for: to run checks, to write certain files, or something else.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ShellStep, stepsOf } from './shell-steps.ts';

export interface Purpose {
  runsCheck: boolean;
  /** Whether it also runs a program that may write any file on purpose, and whether each of those is a build. */
  others: 'none' | 'builds' | 'unknown';
  /** The files and folders that it writes by name, apart from its checks. */
  named: string[];
}

interface KnownCommands {
  checks: string[];
  /** The steps of the checks, and of the scripts that they call. */
  steps: ShellStep[];
}

const READS =
  /^(?:|cd|pwd|ls|cat|echo|printf|head|tail|[ef]?grep|rg|wc|sort|uniq|cut|diff|test|\[|true|false|exit|set|export|sleep|mkdir|rm|chmod|seq)$/;
const READS_GIT = /^git (?:status|diff|log|show|add)\b/;
const WRITES_NAMED = /^(?:cp|mv|ln|touch|tee|sed)$/;
const RUNNER = new RegExp(
  `^(?:${[
    'pytest|unittest|tox|nox|coverage|mypy|jest|vitest|mocha|c8|nyc|eslint|rspec|phpunit|ctest|node (?:\\S+ )*--test',
    '(?:go|cargo|dotnet|deno|mix|swift|playwright) (?:test|vet|clippy|check)',
    '(?:npm|pnpm|yarn|bun|make|just) (?:t|test|lint|check|coverage)(?:[:-]\\S+)?',
    '(?:mvnw?|gradlew?) (?:\\S+ )*(?:test|verify|check)',
  ].join('|')})(?: |$)`,
);
/** What such a step writes is wanted, even if a check runs it too. */
const GENERATES =
  /(?<![a-z])(?:(?:code|re)?gen(?:erate|erator)?|protoc|scaffold|makemigrations)(?![a-z])|\s-u\b|-(?:update|write|fix|bless|init|record)|\b(?:UPDATE|BLESS|\w+_UPDATE)\w*=/i;
const BUILDS =
  /(?<![a-z])(?:build|compile|bundle|install|tsc|babel|webpack|rollup|esbuild|vite|tsup|c?make|cargo|mvnw?|gradlew?)(?![a-z])|^npm (?:ci|i)\b/;

export function purposeOf(command: string, known: KnownCommands): Purpose {
  const whole = known.checks.filter((check) => command.includes(check.trim())).flatMap(stepsOf);
  const purpose: Purpose = { runsCheck: false, others: 'none', named: [] };
  let isCheck = false;
  for (const step of stepsOf(command)) {
    const { words, outputs, isPiped, text } = step;
    const [program = '', ...operands] = words;
    const isPlain = READS.test(program) || WRITES_NAMED.test(program) || READS_GIT.test(words.join(' '));
    if (isPlain && !outputs.length && !WRITES_NAMED.test(program)) {
      isCheck &&= isPiped;
      continue;
    }
    const isSame = (other: ShellStep): boolean =>
      isDeepStrictEqual(other.words, words) && (!isPlain || isDeepStrictEqual(other.outputs, outputs));
    const isPart = isPlain
      ? known.steps.some(isSame)
      : RUNNER.test(words.join(' ')) || known.steps.some((other) => narrows(words, other.words));
    isCheck = (isCheck && isPiped && isPlain) || whole.some(isSame) || (isPart && !GENERATES.test(text));
    purpose.runsCheck ||= isCheck;
    if (isCheck) continue;

    const named = [...outputs, ...(WRITES_NAMED.test(program) ? operands : [])];
    purpose.named.push(...named.map((path) => posix.normalize(path).replace(/\/$/, '')));
    if (isPlain && !named.some((path) => /[$`*]|^\.$/.test(path))) continue;
    purpose.others = !isPlain && BUILDS.test(words.join(' ')) && purpose.others !== 'unknown' ? 'builds' : 'unknown';
  }
  return purpose;
}

/** Whether it is that command, with at most some options or paths added. */
function narrows(words: string[], check: string[]): boolean {
  const added = words[check.length];
  if (!check.length || /^(?:node|python[\d.]*|ruby|perl)(?: -)?$/.test(check.join(' '))) return false;
  return check.every((word, at) => word === words[at]) && (added === undefined || /^-|[./]/.test(added));
}

/** A command may have changed its folder, so a name counts at any depth. */
export function isAmong(path: string, names: string[]): boolean {
  return names.some((name) => `/${path}/`.includes(`/${name}/`) || name.endsWith(`/${path}`));
}

/** The paths that a command gives to `git add` by name. */
export function addedToGit(command: string): string[] {
  return stepsOf(command)
    .flatMap(({ words }) => (words[0] === 'git' && words[1] === 'add' ? words.slice(2) : []))
    .map((path) => posix.normalize(path).replace(/\/$/, ''));
}
