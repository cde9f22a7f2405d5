// The start of a session that follows up an earlier one.
import { existsSync, linkSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CannotBegin } from '../../service/errors.ts';
import { commitSnapshot, signatureFor } from '../git/commits.ts';
import { GitStore } from '../git/git-store.ts';
import { cloneRefsFolder } from '../git/refs.ts';
import { orNull } from '../git/repository.ts';
import { copyTree, createYielder } from '../git/system/disk.ts';
import type { Source } from '../workspace.ts';
import type { Start, StartContext } from './start-types.ts';

/** By default, a review that follows a session is of that session's change. */
export async function followUp(
  { folder, signal }: StartContext,
  from: NonNullable<Source['from']>,
  review: Source['review'],
): Promise<Start> {
  const { baseline, tree } = from;
  const earlier = new GitStore(join(dirname(folder), from.storeId ?? from.sessionId), baseline.origin.format);
  if (!existsSync(earlier.objects)) {
    throw new CannotBegin({ kind: 'earlier_session_files_gone', id: from.sessionId });
  }
  const store = new GitStore(folder, baseline.origin.format, signal).initialize();
  await shareObjects(earlier, store);
  if (existsSync(cloneRefsFolder(earlier))) await copyTree(cloneRefsFolder(earlier), cloneRefsFolder(store), signal);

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

/** Hard links cost no space, and outlive the earlier session's deletion. */
async function shareObjects(from: GitStore, to: GitStore): Promise<void> {
  const yieldSometimes = createYielder();
  for (const folder of readdirSync(from.objects).filter((name) => /^([0-9a-f]{2}|pack)$/.test(name))) {
    mkdirSync(join(to.objects, folder), { recursive: true });
    for (const name of readdirSync(join(from.objects, folder)).filter((one) => !one.startsWith('tmp'))) {
      await yieldSometimes();
      linkSync(join(from.objects, folder, name), join(to.objects, folder, name));
    }
  }
  if (existsSync(from.shallowFile)) linkSync(from.shallowFile, to.shallowFile);
}
