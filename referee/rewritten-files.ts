// Notices a check that rewrites files of the change, as a code generator does. Hubo undoes that before the next check,
// and the user's own shell would not.

import { createHash } from 'node:crypto';
import type { Ledger } from '../protocol/ledger/ledger.ts';
import { checkCommands } from '../protocol/ledger/ledger.ts';
import type { SandboxPaths } from '../sandbox/sandbox.ts';
import { withFile } from '../workspace/checkout/confined-files.ts';
import { existingPlace } from '../workspace/checkout/confined-paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MAX_WATCHED_FILES = 500;

/** For each check, the files to watch. After the last one nothing runs, so what it rewrites does not matter. */
export async function filesToWatch(
  workspace: Workspace,
  baselineTree: string,
  ledger: Ledger,
): Promise<(command: string) => string[]> {
  const followed = checkCommands(ledger).slice(0, -1);
  const changes = followed.length ? await workspace.changes(baselineTree, ledger.tree) : [];
  const paths = changes.slice(0, MAX_WATCHED_FILES).map(({ path }) => path);
  return (command) => (followed.includes(command) ? paths : []);
}

/** Call it before the check. Calling what it gives, after the check, lists those of `paths` that differ by then. */
export async function watchFiles(checkout: SandboxPaths, paths: string[]): Promise<() => Promise<string[]>> {
  const before = await digestsOf(checkout, paths);
  return async () => {
    const after = await digestsOf(checkout, paths);
    return paths.filter((_, at) => before[at] !== after[at]);
  };
}

/** Null for what is missing or is not a regular file. */
async function digestsOf(checkout: SandboxPaths, paths: string[]): Promise<(string | null)[]> {
  const digestOf = async (path: string): Promise<string> => {
    const bytes = await withFile(await existingPlace(path, checkout), (file) => file.readFile());
    return createHash('sha1').update(bytes).digest('hex');
  };
  const digests: (string | null)[] = [];
  for (const path of paths) digests.push(await digestOf(path).catch(() => null));
  return digests;
}
