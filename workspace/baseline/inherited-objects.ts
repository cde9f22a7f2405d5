// Gives a follow-up the objects of the session before it. Hard links cost no space, and outlive that session's deletion.

import { existsSync, linkSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GitStore } from '../git/git-store.ts';
import { borrowing, HISTORY, isHistory, linkAllPacks, looseIds, packsIn } from '../git/pack-files.ts';
import { cloneRefsFolder, idsOfRefs, readRefs, saveRefs } from '../git/refs.ts';
import { sharesHistory } from '../git/shared-history.ts';
import { createYielder } from '../git/system/disk.ts';

/** `needed` are the commits, trees and blobs that the follow-up uses. One that the earlier session lacks is passed over. */
export async function inheritObjects(from: GitStore, to: GitStore, needed: string[]): Promise<void> {
  const isShared = sharesHistory(from);
  const linkOwnPacks = (source: string, destination: string): void =>
    linkAllPacks(
      source,
      destination,
      packsIn(source).filter((name) => !(isShared && isHistory(name))),
    );
  const yieldSometimes = createYielder();
  for (const id of looseIds(from.objects)) {
    await yieldSometimes();
    mkdirSync(join(to.objects, id.slice(0, 2)), { recursive: true });
    linkSync(join(from.objects, id.slice(0, 2), id.slice(2)), join(to.objects, id.slice(0, 2), id.slice(2)));
  }
  linkOwnPacks(from.objects, to.objects);
  if (existsSync(from.shallowFile)) linkSync(from.shallowFile, to.shallowFile);

  /** Copies what these lead to and the new store lacks. */
  const copyHistory = async (ids: string[], objects: string, shallowFile: string): Promise<void> => {
    const input = await from.git(['cat-file', '--batch-check=%(objectname)'], { input: `${ids.join('\n')}\n` });
    const flags = ['--quiet', '--revs', '--local', '--non-empty', '--window=0', '--delta-base-offset'];
    await from.git(['pack-objects', ...flags, '--missing=allow-any', join(objects, 'pack', HISTORY)], {
      input: input.toString().replace(/^.* missing\n/gm, ''),
      env: { ...borrowing(to.objects), GIT_SHALLOW_FILE: shallowFile },
    });
  };
  if (isShared) await copyHistory(needed, to.objects, to.shallowFile);

  const refs = readRefs(cloneRefsFolder(from));
  if (!refs) return;
  const objects = join(cloneRefsFolder(to), 'objects');
  linkOwnPacks(join(cloneRefsFolder(from), 'objects'), objects);
  if (isShared) {
    await to.withTemporary(async (shallowFile) => {
      if (refs.shallow) writeFileSync(shallowFile, refs.shallow);
      await copyHistory([...idsOfRefs(refs), ...needed], objects, shallowFile);
    });
  }
  saveRefs(cloneRefsFolder(to), refs);
}
