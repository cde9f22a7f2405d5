// Takes the baseline, or fails the session with its cause before anything is paid for.

import type { SessionSpec } from '../protocol/api/spec.ts';
import { targetText } from '../protocol/api/spec.ts';
import { MODES, takesField } from '../protocol/ledger/modes.ts';
import type { Baseline } from '../protocol/repository/baseline.ts';
import { CannotBegin } from '../service/errors.ts';
import { writePack } from '../store/cluster/packs.ts';
import { writeReviewedFiles } from '../store/code.ts';
import type { Diff } from '../store/snapshots.ts';
import { rememberTree, writeDiff } from '../store/snapshots.ts';
import { latestTreeOf } from '../store/state.ts';
import { SessionGone } from '../store/store.ts';
import { DiffTooLarge, type Source } from '../workspace/workspace.ts';
import { withFilesOf } from './cluster/session-files.ts';
import { reviewedFiles } from './reviewed-files.ts';
import type { Attempt } from './runtime/attempt.ts';
import { diffOf } from './runtime/diffs.ts';

export async function prepare(attempt: Attempt): Promise<void> {
  if (attempt.ledger.phase !== 'preparing' || attempt.ledger.escalation) return;
  try {
    await takeBaseline(attempt);
  } catch (error) {
    if (!(error instanceof CannotBegin || error instanceof DiffTooLarge)) throw error;
    await attempt.change((draft) => {
      draft.state.failure = error.reason;
      draft.record({ type: 'ended', as: 'failed' });
    });
  }
}

async function takeBaseline(attempt: Attempt): Promise<void> {
  const { workspaces } = attempt.services;
  const spec = await attempt.spec();
  const { mode, repo, ref, target, overrides } = spec;
  const review = MODES[mode].delivers ? undefined : (target ?? 'uncommitted');
  const earlier = await predecessorOf(attempt, spec);
  const begin = (from?: Source['from']): Promise<Baseline> =>
    workspaces.begin(
      attempt.id,
      { repo, ref, review, from, pythonEnvironment: spec.pythonEnvironment },
      attempt.signal,
    );
  const baseline = await (earlier
    ? withFilesOf(attempt, earlier, (storeId) => begin({ ...earlier, storeId }))
    : begin());

  const { tree, startTree, config } = baseline;
  const diff: Diff = { tree: startTree, bytes: Buffer.from(target && 'patch' in target ? target.patch : '') };
  if (tree !== startTree && !diff.bytes.length)
    diff.bytes = await workspaces.open(attempt.id, baseline).diff(tree, startTree);
  if (MODES[mode].delivers && earlier)
    Object.assign(diff, await diffOf(workspaces.open(attempt.id, baseline), baseline, startTree));
  const files =
    target && 'paths' in target
      ? await reviewedFiles(workspaces.open(attempt.id, baseline), startTree, target.paths)
      : undefined;
  const fields = (['setup', 'checks', 'protect', 'env', 'services'] as const).filter((name) => takesField(mode, name));
  const terms = Object.fromEntries(
    fields.flatMap((name) => (config[name] && !overrides[name] ? [[name, config[name]]] : [])),
  );

  // A text, or a patch that does not apply, is in no checkout, so the project's tests would say nothing about it.
  const isInCheckout = targetText(target) === undefined || tree !== startTree;
  const discovers = isInCheckout && !config.checks && !overrides.checks;

  const pack = await attempt.packToStore(startTree, null, baseline);
  await attempt.change(async (draft) => {
    draft.state.baseline = baseline;
    await writePack(draft, pack);
    draft.state.trees = { author: startTree, challenger: startTree };
    await rememberTree(draft.db, draft.id, startTree);
    await writeDiff(draft, diff);
    await writeReviewedFiles(draft, files);
    draft.record({ type: 'prepared', tree: startTree, terms, discovers });
  });
}

async function predecessorOf({ services }: Attempt, { earlier }: SessionSpec): Promise<Source['from']> {
  if (!earlier) return undefined;
  const state = await services.store.state(earlier.id).catch((error) => {
    if (!(error instanceof SessionGone)) throw error;
    throw new CannotBegin({ kind: 'earlier_session_deleted', id: earlier.id });
  });
  if (!state.baseline) throw new Error(`A follow-up of ${earlier.id}, which never began, was accepted.`);
  return {
    sessionId: earlier.id,
    baseline: state.baseline,
    tree: latestTreeOf(state),
    commit: state.plans.branch?.commit ?? null,
    applied: state.ledger.applied,
  };
}
