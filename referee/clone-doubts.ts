// Reasons why checks that passed in Hubo's checkout could still fail in a fresh clone of the branch.
import { posix } from 'node:path';
import { type CloneDoubt, checkCommands } from '../protocol/ledger/ledger.ts';
import { LOCK_FILE, MANIFEST } from '../workspace/checkout/setup-effect.ts';
import type { RefereeAttempt } from './attempt.ts';

/** In a checkout `HEAD` is the baseline, so these commands take the files as they were before the change. */
const COPIES_HEAD = /\bgit\s(?:[^\n;&|]{0,200}\s)?(?:archive|clone|worktree add|show HEAD:)/;

/** The folders that are copied from the user's, each with the set-up commands that remove what is not declared. */
const PRUNED_BY: Record<string, RegExp> = {
  node_modules: /\b(?:npm|pnpm|bun) (?:ci|i|install)\b|\byarn\b/,
  '.venv': /\b(?:uv|poetry|pdm) sync\b|\bpip-sync\b|--clear\b/,
  vendor: /\bgo mod vendor\b|\bcomposer install\b/,
};

export async function cloneDoubtsOf(attempt: RefereeAttempt): Promise<CloneDoubt[]> {
  const readingHead = checkCommands(attempt.ledger).filter((command) => COPIES_HEAD.test(command));
  return [
    ...readingHead.map((command): CloneDoubt => ({ kind: 'check_reads_head', command })),
    ...(await removedDeclarations(attempt)),
  ];
}

/** A package that the change stops declaring is still there in a folder that was copied from the user's. */
async function removedDeclarations({ workspace, baseline, ledger }: RefereeAttempt): Promise<CloneDoubt[]> {
  const setup = ledger.terms.setup.join('\n');
  const declares = (path: string): boolean => MANIFEST.test(path) || LOCK_FILE.test(path) || setup.includes(path);
  const changes = await workspace.changes(baseline.tree, ledger.tree);
  const doubts: CloneDoubt[] = [];
  for (const { oldPath: path } of changes.filter(({ status, oldPath }) => status !== 'added' && declares(oldPath))) {
    const folder = Object.entries(PRUNED_BY)
      .filter(([, pruning]) => !pruning.test(setup))
      .flatMap(([name]) => [posix.join(posix.dirname(path), name), name])
      .find((candidate) => workspace.hasInstalled(candidate));
    if (!folder) continue;
    const versions = await Promise.all([baseline.tree, ledger.tree].map((tree) => workspace.readFiles(tree, [path])));
    const [before = [], after = []] = versions.map(([bytes]) => `${bytes ?? ''}`.split('\n').map(bareLine));
    const kept = new Set(after);
    if (before.some((line) => !kept.has(line))) doubts.push({ kind: 'copied_dependencies', path, folder });
  }
  return doubts;
}

/** Adding an entry to a list often gives the line before it a comma. */
function bareLine(line: string): string {
  return line.trim().replace(/,$/, '');
}
