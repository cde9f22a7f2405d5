// The start of a session that follows up an earlier one.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CannotBegin } from '../../service/errors.ts';
import { commitSnapshot, signatureFor } from '../git/commits.ts';
import { GitStore } from '../git/git-store.ts';
import { orNull } from '../git/repository.ts';
import type { Source } from '../workspace.ts';
import { inheritObjects } from './inherited-objects.ts';
import { objectsAtStart } from './named-objects.ts';
import type { Start, StartContext } from './start-types.ts';

/** By default, a review that follows a session is of that session's change. */
export async function followUp(
  { folder, signal }: StartContext,
  from: NonNullable<Source['from']>,
  review: Source['review'],
): Promise<Start> {
  const { baseline, tree } = from;
  const earlier = new GitStore(join(dirname(folder), from.storeId ?? from.sessionId), baseline.origin.format, signal);
  if (!existsSync(earlier.objects)) {
    throw new CannotBegin({ kind: 'earlier_session_files_gone', id: from.sessionId });
  }
  const store = new GitStore(folder, baseline.origin.format, signal).initialize();
  const { history, stored: start } = baseline.origin;
  const commits = [...history, ...(from.commit ? [from.commit] : [])];
  await inheritObjects(earlier, store, [...commits, ...objectsAtStart(baseline), start.tree, tree]);

  const stored = await commitSnapshot(
    store,
    baseline,
    tree,
    signatureFor(baseline.origin.settings, `Work of session ${from.sessionId}`),
  );
  // Which untracked files stay off the branch depends on what this session touches.
  stored.limitations = stored.limitations.filter(({ kind }) => kind !== 'untracked_files_left_out');
  const isChanged = stored.tree !== baseline.origin.stored.tree;
  if (isChanged && from.commit && (await store.git(['cat-file', '-e', from.commit]).catch(orNull))) {
    stored.commit = from.commit;
    stored.sessionCommits = [...(baseline.origin.stored.sessionCommits ?? []), from.commit];
  }
  const { applied = [], unapplied } = baseline.origin;
  const pending = [...unapplied, ...(tree === baseline.startTree ? [] : [baseline.startTree])];
  const earlierStarts = from.applied
    ? { applied: [...applied, ...pending], unapplied: [] }
    : { applied, unapplied: pending };
  const origin = { ...baseline.origin, stored, isInherited: true, ...earlierStarts };
  const { limitations } = baseline;
  if (review === 'uncommitted')
    return { tree: baseline.tree, startTree: tree, head: baseline.origin.head, limitations, origin };
  const rulesTree = review ? origin.rulesTree : tree;
  return {
    tree,
    startTree: tree,
    head: stored.tree === tree ? stored.commit : null,
    limitations,
    origin: { ...origin, rulesTree },
  };
}
