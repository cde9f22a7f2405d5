// The tree that a checkout holds, without what set-up made. It is safe on disk when it is returned.

import type { RawPath } from '../../protocol/repository/git.ts';
import { flushStore } from '../git/git-store.ts';
import { toRaw } from '../git/paths.ts';
import { waitForAll } from '../git/system/disk.ts';
import { listTree } from '../git/trees.ts';
import { withSafeCheckout } from './checkout-files.ts';
import type { CheckoutFolder } from './checkout-folder.ts';
import type { NewFileMark } from './checkout-git.ts';
import { withoutEffect } from './setup-effect.ts';

interface Options {
  /** Takes out of the tree what is no part of the change. */
  filter?: (tree: string) => Promise<string>;
  mark?: NewFileMark;
  /** The only file that can have changed since the last snapshot. */
  edited?: string;
}

export async function takeSnapshot(folder: CheckoutFolder, { filter, mark, edited }: Options = {}): Promise<string> {
  const { files } = folder;
  const { effect } = folder.prepared;
  const take = async (only?: RawPath): Promise<string> => {
    const startedAt = Date.now();
    const held = await folder.record(only);
    const whole = await withoutEffect(files.store, effect, held);
    const tree = filter ? await filter(whole) : whole;
    await waitForAll(
      folder.git.showNewFiles(files, tree, held, mark),
      tree !== folder.flushed && flushStore(files.store.folder, startedAt),
    );
    folder.flushed = tree;
    return tree;
  };
  // No command has run since the checkout was last made safe for git.
  return edited && (await isPlainEdit(folder, edited)) ? take(toRaw(edited)) : withSafeCheckout(files, () => take());
}

/** A new file may be ignored, and one of git's own may change what that does with others. */
async function isPlainEdit({ indexed, files }: CheckoutFolder, edited: string): Promise<boolean> {
  if (!indexed || /(^|\/)\.git[^/]*$/i.test(edited)) return false;
  return (await listTree(files.store, indexed, [edited])).some(({ path }) => path === toRaw(edited));
}
