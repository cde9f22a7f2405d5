// What the files of a change show that no run can: why its checks could fail in a fresh clone, or could have been misled.
import { dirname } from 'node:path';
import type { Doubt } from '../../protocol/ledger/evidence/doubts.ts';
import type { CheckRun } from '../../protocol/ledger/ledger.ts';
import { FIXED_PATHS } from '../../sandbox/sandbox.ts';
import type { RefereeAttempt } from '../attempt.ts';
import { linesOfCode } from '../cross-check/file-kinds.ts';
import { scriptsOf } from '../weakening/checks.ts';
import { pairUp } from '../weakening/pairing.ts';
import { versionsOf } from '../weakening/versions.ts';
import { type ChangedFile, reachesIntoTests } from './reach.ts';

/** Git applies these when it writes a clone's files, and Hubo's checkouts have the exact bytes. */
const CONVERTS = /\s(?:eol=|ident\b|filter=|working-tree-encoding=)/;
const READS_MESSAGES =
  /\b(?:commitlint|gitlint|(?:cz|cog) check)\b|\bgit (?:log|show|rev-list)\b[^\n;&|]{0,200}(?:%[sbB]|oneline)/;
const FILES_PER_READ = 200;

/** `runs` are those of the checks after a set-up of this very tree. */
export async function doubtsOf(attempt: RefereeAttempt, runs: CheckRun[]): Promise<Doubt[]> {
  const files = await changedFiles(attempt);
  const checkouts = dirname(dirname(attempt.workspace.checkout('referee').sandboxPaths.root));
  const places = [checkouts, ...Object.values(FIXED_PATHS)];
  const gaining = (test: (line: string, path: string) => boolean): string[] =>
    files.filter(({ path, gained }) => gained.some((line) => test(line, path))).map(({ path }) => path);
  const lists = [
    { kind: 'names_checkout', paths: gaining((line) => places.some((place) => line.includes(place))) },
    {
      kind: 'attributes_changed',
      paths: gaining((line, path) => /(?:^|\/)\.gitattributes$/.test(path) && CONVERTS.test(line)),
    },
    { kind: 'setup_rewrote_tests', paths: runs[0]?.rewrittenBySetup ?? [] },
  ] as const;
  return [
    ...lists.filter(({ paths }) => paths.length > 0),
    ...reachesIntoTests(files),
    ...(await messageDoubts(attempt, runs)),
  ];
}

async function messageDoubts({ workspace, ledger }: RefereeAttempt, runs: CheckRun[]): Promise<Doubt[]> {
  const versions = versionsOf([], (_, paths) => workspace.readFiles(ledger.tree, paths));
  const commands: string[] = [];
  for (const { command } of runs) {
    const scripts = await scriptsOf([command], versions);
    if (scripts.some(({ text, isShell }) => isShell && READS_MESSAGES.test(text))) commands.push(command);
  }
  return commands.length > 0 ? [{ kind: 'reads_commit_message', commands }] : [];
}

async function changedFiles({ workspace, baseline, ledger }: RefereeAttempt): Promise<ChangedFile[]> {
  const changes = (await workspace.changes(baseline.tree, ledger.tree)).filter(({ status }) => status !== 'deleted');
  const files: ChangedFile[] = [];
  for (let start = 0; start < changes.length; start += FILES_PER_READ) {
    const paths = changes.slice(start, start + FILES_PER_READ).map(({ path }) => path);
    const [before, after] = await Promise.all([
      workspace.readFiles(baseline.tree, paths),
      workspace.readFiles(ledger.tree, paths),
    ]);
    files.push(...paths.map((path, at) => changedFile(path, `${before[at] ?? ''}`, `${after[at] ?? ''}`)));
  }
  return files;
}

export function changedFile(path: string, before: string, text: string): ChangedFile {
  const { gained } = pairUp(linesOfCode(path, before), linesOfCode(path, text), [(line) => line.trim()]);
  return { path, text, gained };
}
