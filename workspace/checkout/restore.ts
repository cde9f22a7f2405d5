// Brings a checkout that is set up back to a tree, which is far quicker than making it anew.

import { makeEmpty, waitForAll } from '../git/system/disk.ts';
import type { Preparation } from '../workspace.ts';
import { checkOut, listExtras, removeUntracked, withSafeCheckout } from './checkout-files.ts';
import type { CheckoutFolder } from './checkout-folder.ts';
import { restoreHome } from './checkout-home.ts';
import { restoreInventory } from './inventory.ts';

/** Makes the files those of `held`, which is `tree` with set-up's effect. False if it has to start over instead. */
export async function restore(
  folder: CheckoutFolder,
  tree: string,
  held: string,
  keep: Preparation['keep'],
): Promise<boolean> {
  const { files, git, sandboxPaths } = folder;
  const extra = await withSafeCheckout(files, async (unlisted) => {
    folder.indexed = null;
    // The worker's stash lives in its `.git`, so that is kept for as long as it works.
    const keepsGit = folder.name === 'author' && keep === 'ignored' && git.isIntact(files);
    await waitForAll(checkOut(files, held), keepsGit || git.renew(files));
    folder.indexed = held;
    const tidy = keep === 'nothing' ? listExtras(files, unlisted) : keep === 'ignored' && removeUntracked(files);
    return (await waitForAll(tidy, git.showNewFiles(files, tree, held)))[0];
  });
  if (!extra) return true;
  const [filesAreBack, homeIsBack] = await waitForAll(
    restoreInventory(folder.inventory, files.root, extra, folder.context.baseline.origin.workTree),
    restoreHome(sandboxPaths.home),
    makeEmpty(sandboxPaths.temp),
  );
  return filesAreBack && homeIsBack;
}
