// Takes a session's baseline, and refuses a review that has nothing to look at.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { FailureCause } from '../../protocol/repository/failures.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { CannotBegin } from '../../service/errors.ts';
import { validateCopyPaths } from '../checkout/dependencies.ts';
import { findPython } from '../environments/find-python.ts';
import { toolchainsOf } from '../environments/toolchains.ts';
import { signatureFor } from '../git/commits.ts';
import { filesAt } from '../git/files.ts';
import { GitStore } from '../git/git-store.ts';
import { aboutPaths, toPathList, toRaw, toText } from '../git/paths.ts';
import { makeEmpty, waitForAll } from '../git/system/disk.ts';
import { differences, examineTree, listTree, type TreeFile, writeCommit } from '../git/trees.ts';
import type { Source } from '../workspace.ts';
import { storeInstructions } from './instructions.ts';
import { describeLayout } from './layout.ts';
import { readRepoConfig } from './repo-config.ts';
import { withPatch } from './review-targets.ts';
import { listUntracked, ruleFilesOf } from './rule-files.ts';
import { findStart } from './start.ts';
import { startFolderOf } from './start-folder.ts';
import type { StartContext } from './start-types.ts';

const RETRY_DELAYS_MS = [50, 200, 500, 1000];
/** What git reports when the user's own git amends a commit or prunes objects while Hubo reads them. */
const PASSING_CAUSES: FailureCause['kind'][] = ['repository_unreadable', 'cannot_check_out'];
/** A follow-up reads its rules again, so it does not inherit what was said of the earlier ones. */
const ABOUT_RULES: RepositoryLimitation['kind'][] = [
  'instructions_not_utf8',
  'instructions_left_out',
  'python_environment_unused',
];

export async function takeBaseline(startContext: StartContext, source: Source): Promise<Baseline> {
  // Nobody else works in a clone that Hubo has just made.
  for (const delayMs of source.repo?.startsWith('/') ? RETRY_DELAYS_MS : []) {
    try {
      return await tryBaseline(startContext, source);
    } catch (error) {
      if (!(error instanceof CannotBegin && PASSING_CAUSES.includes(error.reason.kind))) throw error;
    }
    await sleep(delayMs);
    startContext.signal.throwIfAborted();
    await makeEmpty(startContext.folder);
  }
  return tryBaseline(startContext, source);
}

async function tryBaseline(startContext: StartContext, source: Source): Promise<Baseline> {
  const { review } = source;
  const { head, origin, ...start } = await findStart(startContext, source);
  const store = new GitStore(startContext.folder, origin.format, startContext.signal);
  const [commit, startFolder, untracked, startFiles] = await waitForAll(
    head ?? writeCommit(store, start.tree, origin.history[0] ?? null, signatureFor(origin.settings, 'Baseline')),
    startFolderOf(source, origin.workTree),
    listUntracked(origin.workTree, startContext.signal),
    presentFiles(store, start.startTree),
  );
  const plain: Baseline = { ...start, startFolder, config: {}, layout: '', origin: { ...origin, head: commit } };
  const baseline =
    typeof review === 'object' && 'patch' in review ? await withPatch(store, plain, review.patch) : plain;

  const { rulesTree } = baseline.origin;
  const filesOf = (tree: string) => (tree === start.startTree ? startFiles : listTree(store, tree));
  const [{ judged, unmatched }, files, ruleTreeFiles] = await waitForAll(
    review ? examineTarget(store, baseline, review) : { judged: [], unmatched: [] },
    filesOf(baseline.startTree),
    filesOf(rulesTree),
  );
  const ruleFiles = ruleFilesOf(
    { store, tree: rulesTree, files: ruleTreeFiles },
    { ...startContext, workTree: origin.workTree, untracked, startFolder, judged: new Set(judged) },
  );
  const [settings, instructions] = await waitForAll(
    readRepoConfig(ruleFiles, startFolder),
    storeInstructions(store, ruleFiles),
  );
  const paths = files.map(({ path }) => path);
  const named = source.pythonEnvironment;
  const { python, limitations } = await findPython({ ...startContext, workTree: origin.workTree, paths, named });
  validateCopyPaths(settings.config.copy ?? [], origin.workTree);
  return {
    ...baseline,
    ...settings,
    layout: describeLayout(paths),
    limitations: [
      ...start.limitations.filter(({ kind }) => !ABOUT_RULES.includes(kind)),
      ...aboutPaths('unmatched_review_paths', unmatched),
      ...instructions.limitations,
      ...limitations,
    ],
    origin: { ...baseline.origin, instructions: instructions.blob, toolchains: toolchainsOf(paths), python },
  };
}

/** Copying the history passes over objects that are missing, so one that was pruned meanwhile shows only here. */
async function presentFiles(store: GitStore, tree: string): Promise<TreeFile[]> {
  const files = await examineTree(store, tree);
  const missing = files.flatMap(({ path, bytes }) => (Number.isNaN(bytes) ? path : []));
  if (missing.length) throw new CannotBegin({ kind: 'cannot_check_out', paths: toPathList(missing) });
  return files;
}

/** The files that are under review, and the paths of the target that name none. Throws if there is nothing to review. */
async function examineTarget(
  store: GitStore,
  { tree, startTree, origin }: Baseline,
  target: NonNullable<Source['review']>,
): Promise<{ judged: string[]; unmatched: string[] }> {
  if (target !== 'uncommitted' && 'paths' in target) {
    const found: string[][] = [];
    for (const path of target.paths) found.push(await filesAt(store, origin.workTree, startTree, [path]));
    const unmatched = target.paths.filter((_, at) => !found[at]?.length).map(toRaw);
    if (unmatched.length < target.paths.length) return { judged: found.flat(), unmatched };
    throw new CannotBegin({ kind: 'no_matching_paths', paths: toPathList(unmatched) });
  }
  const cause = tree === startTree ? causeIfUnchanged(target) : null;
  if (cause) throw new CannotBegin(cause);
  return { judged: (await differences(store, tree, startTree)).map(({ path }) => toText(path)), unmatched: [] };
}

function causeIfUnchanged(target: Exclude<Source['review'], undefined | { paths: string[] }>): FailureCause | null {
  if (target === 'uncommitted') return { kind: 'no_uncommitted_changes' };
  if ('base' in target) return { kind: 'no_changes_since_base' };
  if ('commit' in target) return { kind: 'empty_commit', revision: target.commit };
  if ('staged' in target) return { kind: 'no_staged_changes' };
  return ('patch' in target ? target.patch : target.text).trim() ? null : { kind: 'blank_target' };
}
