// What set-up did to the files that git sees, kept as the trees before and after it, so that it is in no snapshot.

import type { GitStore } from '../git/git-store.ts';
import { mergeFile } from '../git/merge.ts';
import { toRaw, within } from '../git/paths.ts';
import { differences, type Edit, editTree } from '../git/trees.ts';

export interface SetupEffect {
  before: string;
  after: string;
}

export const LOCK_FILE =
  /(^|\/)([^/]+\.lockb?|[^/]+\.lockfile|[^/]+-lock\.(json|yaml)|npm-shrinkwrap\.json|packages\.lock\.json|go(\.work)?\.sum|Package\.resolved)$/;
const MANIFEST = new RegExp(
  `(^|/)(${[
    'package\\.json|pnpm-workspace\\.yaml|\\.npmrc|\\.yarnrc(\\.yml)?|deno\\.jsonc?',
    'pyproject\\.toml|setup\\.(py|cfg)|Pipfile|environment\\.ya?ml|[^/]*(requirements|constraints)[^/]*\\.(txt|in)|requirements/[^/]+',
    'go\\.(mod|work)|Cargo\\.toml|pom\\.xml|[^/]+\\.gradle(\\.kts)?|libs\\.versions\\.toml|build\\.sbt|deps\\.edn',
    'Gemfile|[^/]+\\.gemspec|composer\\.json|mix\\.exs|pubspec\\.yaml|Package\\.swift|Podfile|[^/]+\\.(cs|fs)proj',
    'conanfile\\.(txt|py)|vcpkg\\.json|[^/]+\\.cabal|stack\\.yaml',
  ].join('|')})$`,
);

/** Whether `tree` has changed a manifest, a lock file, or a file that set-up changed too. */
export async function needsSetupAgain(store: GitStore, effect: SetupEffect, tree: string): Promise<boolean> {
  const touched = within((await differences(store, effect.before, effect.after)).map(({ path }) => path));
  const changes = await differences(store, effect.before, tree);
  return changes.some(({ path }) => MANIFEST.test(path) || LOCK_FILE.test(path) || touched(path));
}

/** Whether `tree` has added or removed files where dependencies belong. */
export async function touchesDependencies(
  store: GitStore,
  effect: SetupEffect,
  tree: string,
  dependencies: string[],
): Promise<boolean> {
  if (!dependencies.length) return false;
  const isDependency = within(dependencies.map(toRaw));
  return (await differences(store, effect.before, tree)).some(({ path }) => isDependency(path));
}

/** What a checkout of `tree` holds once it is set up. */
export async function withEffect(store: GitStore, { before, after }: SetupEffect, tree: string): Promise<string> {
  return before === after ? tree : editTree(store, after, await differences(store, before, tree));
}

/** The snapshot of a checkout that holds `held`. */
export async function withoutEffect(store: GitStore, { before, after }: SetupEffect, held: string): Promise<string> {
  if (before === after) return held;
  const bySetup = new Map((await differences(store, before, after)).map((change) => [change.path, change]));
  const edits: Edit[] = [];
  for (const change of await differences(store, after, held)) {
    // Half of a lock file's changes may not fit the other half, so one that the role changed is taken whole.
    const shared = LOCK_FILE.test(change.path) ? undefined : bySetup.get(change.path);
    const own = shared ? await mergeFile(store, change.after, shared.after, shared.before) : change.after;
    edits.push({ path: change.path, after: own === 'conflict' ? change.after : own });
  }
  return editTree(store, before, edits);
}
