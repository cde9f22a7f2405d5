// Commits as the user's git would have made them, which are what Hubo delivers.
import { type Caveats, convert } from './conversion.ts';
import { mention, within } from './paths.ts';
import type { GitSettings } from './repository.ts';
import type { Store } from './store.ts';
import { differences, editTree, type Signature, sameEntry, writeCommit } from './trees.ts';
import type { Baseline } from './workspace.ts';

/** A snapshot as the user's git would store it. Its caveats include those of Hubo's commits before it. */
export interface StoredCommit extends Caveats {
  /** Null if the repository has neither a commit nor a file. */
  commit: string | null;
  tree: string;
}

export const NO_CAVEATS: Caveats = { largeFiles: [], refusals: [], limitations: [] };

export function signed({ name, email }: GitSettings, message: string): Signature {
  return { name, email, message, epochSeconds: Math.floor(Date.now() / 1000) };
}

/** Commits what changed since the session's start. If git would see no change, it gives the start's own commit. */
export async function commitSnapshot(
  store: Store,
  baseline: Baseline,
  snapshot: string,
  signature: Signature,
): Promise<StoredCommit> {
  const { stored: parent, nested, settings } = baseline.origin;
  const isNested = within(nested);
  const [changes, asStored] = await Promise.all([
    differences(store, baseline.startTree, snapshot),
    differences(store, baseline.startTree, parent.tree),
  ]);
  // The modes on the user's disk may mean nothing, so a file keeps its committed one unless a role changed it.
  const storedModes = new Map(asStored.map(({ path, after }) => [path, after?.mode]));
  const own = changes
    .filter(({ path }) => !isNested(path))
    .map(({ path, before, after }) => {
      const mode = before?.mode === after?.mode ? storedModes.get(path) : undefined;
      return { path, after: after && mode ? { ...after, mode } : after };
    });
  const { edits, largeFiles, refusals, limitations } = await convert(store, settings, parent.tree, own);
  const isExact =
    !asStored.length && changes.every(({ after }, index) => sameEntry(after, edits[index]?.after ?? null));
  const tree = isExact && edits.length === changes.length ? snapshot : await editTree(store, parent.tree, edits);
  return {
    commit: tree === parent.tree ? parent.commit : await writeCommit(store, tree, parent.commit, signature),
    tree,
    largeFiles: [...parent.largeFiles, ...largeFiles],
    refusals: [...parent.refusals, ...refusals],
    limitations: [
      ...parent.limitations,
      ...limitations,
      ...mention(
        changes.flatMap(({ path }) => (isNested(path) ? path : [])),
        (names) =>
          `A branch cannot hold changes inside a submodule or nested repository, so only the diff and \`apply\` have these: ${names}.`,
      ),
    ],
  };
}
