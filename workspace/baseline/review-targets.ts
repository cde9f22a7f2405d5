// The targets of a review that are neither a working tree nor a range: one commit, the staged changes, and a patch.
import type { Baseline, Origin } from '../../protocol/repository/baseline.ts';
import type { GitSettings } from '../../protocol/repository/git.ts';
import { CannotBegin } from '../../service/errors.ts';
import { commitSnapshot, signatureFor } from '../git/commits.ts';
import type { GitStore } from '../git/git-store.ts';
import { copyObjects, unreadable } from '../git/history.ts';
import { splitRecords, toPathList } from '../git/paths.ts';
import { orNull, type Repository, resolveRevision } from '../git/repository.ts';
import { differences, type Edit, editTree, emptyTree, SUBMODULE, writeCommit, writeTree } from '../git/trees.ts';
import type { ImportContext } from './committed-tree.ts';

const MAX_MESSAGES = 100;

/** What a commit is compared with: its first parent, so that a merge shows what it brought in. Null for a root. */
export async function parentOf(repository: Repository, commit: string): Promise<string | null> {
  // `rev-parse` would take the oldest commit of a shallow clone for a root, and the whole project for its change.
  const object = await repository.git(['cat-file', 'commit', commit]).catch(unreadable(repository));
  const parent = /^tree \w+\nparent (\w+)/.exec(object.toString('latin1'))?.[1];
  if (parent && repository.shallow && !(await resolveRevision(repository, `${commit}^`))) {
    throw new CannotBegin({ kind: 'parent_not_fetched', commit });
  }
  return parent ?? null;
}

/** Commits the user's index in the store, as their `git commit` would. The store must have `head` already. */
export async function commitStaged(
  { store, repository }: ImportContext,
  settings: GitSettings,
  head: string | null,
): Promise<string> {
  const base = head ?? (await emptyTree(store));
  const flags = ['--cached', '-z', '--no-renames', '--ita-invisible-in-index', '--ignore-submodules=none'];
  const records = splitRecords(
    await repository.git(['diff-index', ...flags, base, '--']).catch(unreadable(repository)),
  );
  const edits: Edit[] = [];
  const unmerged = [];
  for (let at = 0; at < records.length; at += 2) {
    const [, mode = '', , id = '', status] = (records[at] ?? '').split(' ');
    const path = records[at + 1] ?? '';
    if (status === 'U') unmerged.push(path);
    edits.push({ path, after: Number(mode) ? { mode, id } : null });
  }
  if (unmerged.length) throw new CannotBegin({ kind: 'unmerged_paths', paths: toPathList(unmerged) });
  if (!edits.length) throw new CannotBegin({ kind: 'no_staged_changes' });
  const blobs = edits.flatMap(({ after }) => (after && after.mode !== SUBMODULE ? after.id : []));
  if (blobs.length) await copyObjects(store, repository, blobs, 'staged');
  return writeCommit(store, await editTree(store, base, edits), head, signatureFor(settings, 'Staged changes'));
}

/** The baseline whose change is the patch, or the same baseline if the patch fits its files in neither direction. */
export async function withPatch(store: GitStore, baseline: Baseline, patch: string): Promise<Baseline> {
  const { tree, origin } = baseline;
  const patched = await applyPatch(store, tree, patch, []);
  if (patched) {
    // A follow-up builds on the patch, so its branch and its `apply` must bring the patch along.
    const stored = await commitSnapshot(store, baseline, patched, signatureFor(origin.settings, 'The reviewed patch'));
    return { ...baseline, startTree: patched, origin: { ...origin, stored, unapplied: [...origin.unapplied, tree] } };
  }
  // The files have the patch already, as after `git diff | hubo review --patch - --repo .`.
  const before = await applyPatch(store, tree, patch, ['--reverse']);
  if (!before) return baseline;
  const head = await writeCommit(store, before, origin.history[0] ?? null, signatureFor(origin.settings, 'Baseline'));
  const rulesTree = (await applyPatch(store, origin.rulesTree, patch, ['--reverse'])) ?? origin.rulesTree;
  return { ...baseline, tree: before, origin: { ...origin, head, rulesTree } };
}

async function applyPatch(store: GitStore, tree: string, patch: string, flags: string[]): Promise<string | null> {
  const patched = await store.withTemporary(async (index) => {
    await store.git(['read-tree', tree], { index });
    const input = patch.endsWith('\n') ? patch : `${patch}\n`;
    const applied = await store
      .git(['apply', '--cached', '--whitespace=nowarn', ...flags], { index, input })
      .catch(orNull);
    return applied && writeTree(store, { index });
  });
  if (!patched || patched === tree) return null;
  // A snapshot holds a submodule's files, which a patch does not bring.
  return (await differences(store, tree, patched)).some(({ after }) => after?.mode === SUBMODULE) ? null : patched;
}

/** The messages of the commits that a range or a commit target covers, the latest first. */
export async function commitMessages(store: GitStore, { history }: Origin): Promise<string[]> {
  const revisions = history.map((commit, at) => (at < history.length - 1 ? `^${commit}` : commit));
  const log = await store.git(['log', '-z', '--format=%h %B', `--max-count=${MAX_MESSAGES}`, ...revisions, '--']);
  return log
    .toString()
    .split('\0')
    .map((message) => message.trim())
    .filter(Boolean);
}
