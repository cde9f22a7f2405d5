// Finds the build caches that checks have left in a checkout, and what they were built from.

import { join } from 'node:path';
import type { SandboxPaths } from '../../sandbox/sandbox.ts';
import type { Built } from '../caches/kept.ts';
import { type Cache, cachesInCheckout, cachesInHome, isInHome, layoutOf } from '../caches/kinds.ts';
import { splitRecords, toRaw, toText, within } from '../git/paths.ts';
import { statsBelow } from '../git/system/disk.ts';
import { launch } from '../git/system/launcher.ts';
import { listTree } from '../git/trees.ts';
import { type CheckoutFiles, gitIn, listUntracked, withSafeCheckout } from './checkout-files.ts';

/** Of a package folder, only `.tmp` and `.cache` are searched. */
const FIND_BUILD_INFOS = [
  ...['find', '.', '(', '-name', '.git', '-o', '-name', 'target', '-o', '-path', '*/node_modules/[!.]*'],
  ...['-o', '-name', '.pnpm', ')', '-prune', '-o', '-type', 'f', '-name', '*.tsbuildinfo', '-print0'],
];

/** `tree` is the one in the checkout's index. */
export async function findBuiltCaches(
  files: CheckoutFiles,
  { root, home }: SandboxPaths,
  tree: string,
): Promise<{ caches: (Cache & { top: string })[]; built: Built }> {
  const [entries, touched, untracked, buildInfos] = await withSafeCheckout(files, () =>
    Promise.all([
      listTree(files.store, tree),
      gitIn(files, ['diff-files', '-z', '--name-only']).then(splitRecords),
      listUntracked(files, '--exclude-standard'),
      launch(FIND_BUILD_INFOS, { cwd: root, signal: files.store.signal }).then(splitRecords, () => []),
    ]),
  );
  const paths = entries.map(({ path }) => path);
  const seenByGit = [...paths, ...untracked];
  const isCopied = within(files.dependencies.map(toRaw));
  const inCheckout = cachesInCheckout(
    root,
    paths,
    buildInfos.map((path) => path.slice('./'.length)),
  ).filter(
    ({ kind, path, build }) =>
      !seenByGit.some(within([path, build?.recordPath ?? path])) && (kind === 'typescript' || !isCopied(path)),
  );

  const stat = statsBelow(root);
  const isTouched = new Set(touched);
  const sources = entries.filter(({ path }) => !isTouched.has(path));
  return {
    caches: [...cachesInHome(home), ...inCheckout].map((cache) => ({
      ...cache,
      top: join(isInHome(cache) ? home : root, toText(cache.path)),
    })),
    built: {
      // No file has an empty id, so one that a check has rewritten always counts as edited.
      sources: entries.map(({ path, id }) => [path, isTouched.has(path) ? '' : id]),
      sourcesAtMs: sources.reduce((latest, { path }) => Math.max(latest, stat(path)?.mtimeMs ?? 0), 0),
      ...layoutOf(root, paths),
    },
  };
}
