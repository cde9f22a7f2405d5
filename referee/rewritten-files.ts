// Notices a check or a set-up that rewrites the snapshot's own files. Hubo undoes that before the next check, and the
// user's shell would not. A test that was rewritten is not the test that the reviewer sees.

import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { SandboxPaths } from '../sandbox/sandbox.ts';
import { withFile } from '../workspace/checkout/confined-files.ts';
import { existingPlace } from '../workspace/checkout/confined-paths.ts';
import type { SetupRecord, Workspace } from '../workspace/workspace.ts';
import { isBuildFile, kindOf } from './cross-check/file-kinds.ts';

const FILES_AT_ONCE = 500;
const MAX_NAMED_FILES = 20;

const isTestCode = (path: string): boolean => /^(?:cases|helper|settings)$/.test(kindOf(path)) && !isBuildFile(path);
const isOfTests = (path: string): boolean => isTestCode(path) || kindOf(path) === 'data';

/**
 * Call it before the check, and what it gives afterwards. Nothing runs after the last check, so there only the tests'
 * files matter. Test code counts even if it was put back, since it may have run in between.
 */
export async function watchFiles(
  workspace: Workspace,
  checkout: SandboxPaths,
  tree: string,
  isLast: boolean,
): Promise<() => Promise<string[]>> {
  const paths = (await workspace.files(tree, ['.'])).filter((path) => !isLast || isOfTests(path));
  const before = await stampsOf(checkout, paths);
  return async () => {
    const after = await stampsOf(checkout, paths);
    const touched = paths.filter((_, at) => before[at] !== after[at]);
    const rewritten: string[] = [];
    for (let start = 0; start < touched.length && rewritten.length < MAX_NAMED_FILES; start += FILES_AT_ONCE) {
      const some = touched.slice(start, start + FILES_AT_ONCE);
      const originals = await workspace.readFiles(tree, some);
      for (const [at, path] of some.entries()) {
        if (isTestCode(path) || !(await holds(checkout, path, originals[at]))) rewritten.push(path);
      }
    }
    return rewritten.slice(0, MAX_NAMED_FILES);
  };
}

/** The files of tests that set-up changed or removed, and the settings that it added. */
export async function testsRewrittenBy(workspace: Workspace, { effect }: SetupRecord): Promise<string[]> {
  if (effect.before === effect.after) return [];
  return (await workspace.changes(effect.before, effect.after))
    .filter(({ oldPath, status }) => (status === 'added' ? kindOf(oldPath) === 'settings' : isOfTests(oldPath)))
    .map(({ oldPath }) => oldPath)
    .slice(0, MAX_NAMED_FILES);
}

/** No program can set a file's time of change back. */
async function stampsOf({ root }: SandboxPaths, paths: string[]): Promise<(string | null)[]> {
  const stampOf = (path: string): Promise<string | null> =>
    lstat(join(root, path)).then(
      ({ ino, ctimeMs, size }) => `${ino} ${ctimeMs} ${size}`,
      () => null,
    );
  const stamps: (string | null)[] = [];
  for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
    stamps.push(...(await Promise.all(paths.slice(start, start + FILES_AT_ONCE).map(stampOf))));
  }
  return stamps;
}

async function holds(checkout: SandboxPaths, path: string, bytes: Buffer | null | undefined): Promise<boolean> {
  try {
    return await withFile(await existingPlace(path, checkout), async (file) => {
      return (await file.stat()).size === bytes?.length && bytes.equals(await file.readFile());
    });
  } catch {
    return false;
  }
}
