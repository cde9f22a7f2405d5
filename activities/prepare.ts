// Takes the baseline, or fails the session with its cause before anything is paid for.
import type { SessionSpec } from '../protocol/api/spec.ts';
import type { Baseline } from '../protocol/repository/baseline.ts';
import type { BranchPlan } from '../protocol/repository/plans.ts';
import { CannotBegin } from '../service/errors.ts';
import { writePack } from '../store/packs.ts';
import { rememberTree } from '../store/snapshots.ts';
import { SessionGone } from '../store/store.ts';
import { DiffTooLarge, type Source } from '../workspace/workspace.ts';
import { packToStore, withFilesOf } from './cluster/session-files.ts';
import { type Diff, storeDiff } from './diffs.ts';
import { type Attempt, latestTreeOf } from './runtime/attempt.ts';

export async function prepare(attempt: Attempt): Promise<void> {
  if (attempt.ledger.phase !== 'preparing' || attempt.ledger.escalation) return;
  try {
    await takeBaseline(attempt);
  } catch (error) {
    if (!(error instanceof CannotBegin || error instanceof DiffTooLarge)) throw error;
    await attempt.advance((draft) => {
      draft.state.failure = { code: error instanceof CannotBegin ? error.code : 'too_large', message: error.message };
      draft.record({ type: 'ended', as: 'failed' });
    });
  }
}

async function takeBaseline(attempt: Attempt): Promise<void> {
  const { workspaces } = attempt.services;
  const spec = await attempt.spec();
  const { mode, repo, ref, target, overrides } = spec;
  const review = mode === 'review' ? (target ?? 'uncommitted') : undefined;
  const earlier = await predecessorOf(attempt, spec);
  const begin = (from?: Source['from']): Promise<Baseline> =>
    workspaces.begin(attempt.id, { repo, ref, review, from }, attempt.signal);
  const baseline = await (earlier
    ? withFilesOf(attempt, earlier.sessionId, (storeId) => begin({ ...earlier, storeId }))
    : begin());

  const { tree, startTree, config } = baseline;
  const diff: Diff = { tree: startTree, bytes: Buffer.from(target && 'patch' in target ? target.patch : '') };
  if (tree !== startTree && !diff.bytes.length)
    diff.bytes = await workspaces.open(attempt.id, baseline).diff(tree, startTree);
  const fields = mode === 'review' ? (['setup'] as const) : (['setup', 'checks', 'protect'] as const);
  const terms = Object.fromEntries(
    fields.flatMap((name) => (config[name] && !overrides[name] ? [[name, config[name]]] : [])),
  );

  const pack = await packToStore(attempt, startTree, null, baseline);
  await attempt.advance(async (draft) => {
    draft.state.baseline = baseline;
    await writePack(draft, pack);
    draft.state.trees = { author: startTree, challenger: startTree };
    await rememberTree(draft.db, draft.id, startTree);
    await storeDiff(draft, diff);
    draft.record({ type: 'prepared', tree: startTree, terms });
  });
}

async function predecessorOf({ services }: Attempt, { earlier }: SessionSpec): Promise<Source['from']> {
  if (!earlier) return undefined;
  const state = await services.store.state(earlier.id).catch((error) => {
    if (!(error instanceof SessionGone)) throw error;
    throw new CannotBegin('ref_not_found', `The session ${earlier.id}, which this one follows up, has been deleted.`);
  });
  return {
    sessionId: earlier.id,
    baseline: state.baseline as Baseline,
    tree: latestTreeOf(state),
    commit: (state.plans.branch as BranchPlan | undefined)?.commit ?? null,
    applied: state.applied,
  };
}
