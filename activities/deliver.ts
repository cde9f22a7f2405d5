// Hands the agreed change over. Each plan is journalled before it is carried out, so a retry finishes that very plan.

import type { SessionSpec } from '../protocol/api/spec.ts';
import { crossCheckOf } from '../protocol/ledger/ledger.ts';
import type { Limitation } from '../protocol/ledger/limitations.ts';
import { limitationsOf } from '../protocol/ledger/limitations.ts';
import { MODES } from '../protocol/ledger/modes.ts';
import type { ApplyConflict } from '../protocol/repository/plans.ts';
import { messageFromTask } from '../protocol/text/formats/commit-message.ts';
import { unmatchedProtection } from '../referee/protection.ts';
import { Moved, messageOf } from '../service/errors.ts';
import { outageOf } from '../service/outages.ts';
import { writePack } from '../store/cluster/packs.ts';
import { writeDiff } from '../store/snapshots.ts';
import type { StoredResult } from '../store/state.ts';
import { touchedPaths } from '../workspace/git/diffs.ts';
import { requireFiles } from './cluster/session-files.ts';
import { leftOutLimitations } from './left-out.ts';
import type { Attempt } from './runtime/attempt.ts';
import { diffOf, overLimit, treeBeforeEarlier } from './runtime/diffs.ts';

type Handover = Omit<StoredResult, 'tree' | 'summary' | 'commitMessage' | 'crossCheck'>;

export async function deliver(attempt: Attempt): Promise<void> {
  const { ledger, baseline } = attempt;
  if (ledger.phase !== 'delivering') return;
  const handover = await handOver(attempt).catch((error): Handover => {
    const limitation: Limitation = { kind: 'delivery_failed', message: reasonOf(attempt, error) };
    return { files: [], branch: null, delivered: false, limitations: [limitation] };
  });
  const limitations = [...limitationsOf(ledger), ...baseline.limitations, ...handover.limitations];
  await attempt.change((draft) => {
    const { tree, summary, commitMessage, remarks, ran } = ledger;
    const { newTestsFailOnOldCode = null, oldTestsPassOnNewCode = null } = crossCheckOf(ledger) ?? {};
    const crossCheck = { newTestsFailOnOldCode, oldTestsPassOnNewCode };
    draft.state.result = { ...handover, tree, summary, commitMessage, remarks, ran, crossCheck, limitations };
    draft.record({ type: 'ended', as: 'agreed' });
  });
}

async function handOver(attempt: Attempt): Promise<Handover> {
  await requireFiles(attempt);
  const { ledger, baseline } = attempt;
  const spec = await attempt.spec();
  const wanted = spec.deliver;

  const before = MODES[ledger.mode].delivers ? await treeBeforeChange(attempt) : baseline.tree;
  const [changes, diffstat] = await Promise.all([
    attempt.workspace.changes(baseline.tree, ledger.tree),
    attempt.workspace.diffstat(before, ledger.tree),
  ]);
  const files = touchedPaths(changes);
  const { branch = null, limitations = [] } = wanted === 'none' ? {} : await makeBranch(attempt, spec);
  const conflict = wanted === 'apply' && !ledger.applied ? await applyChange(attempt, false) : null;

  if (MODES[ledger.mode].delivers && !files.length) limitations.push({ kind: 'nothing_changed' });
  limitations.push(...(await unmatchedProtection(attempt)));
  limitations.push(...leftOutLimitations(attempt.state, files));
  if (conflict) limitations.push({ kind: 'not_applied', conflict });
  const delivered = wanted === 'apply' ? !conflict : wanted === 'none' || !files.length || branch !== null;
  const commits = branch ? attempt.state.plans.branch?.sessionCommits : undefined;
  return { files, diffstat, includesEarlier: before !== baseline.tree, commits, branch, delivered, limitations };
}

/** What `apply` would start from now. Undone changes are journalled, since a retry may find them written again. */
async function treeBeforeChange(attempt: Attempt): Promise<string> {
  const { workspace, baseline, ledger, state } = attempt;
  if (state.treeBeforeUndone) return state.treeBeforeUndone;
  const before = await workspace.treeBeforeUndone();
  if (!before) return treeBeforeEarlier(baseline);
  const diff = await diffOf(workspace, baseline, ledger.tree, before).catch(overLimit(ledger.tree));
  await attempt.change(async (draft) => {
    draft.state.treeBeforeUndone = before;
    await writeDiff(draft, diff);
  });
  return before;
}

/** Merges the change into the user's working tree. Gives the reason if it could not. */
export async function applyChange(attempt: Attempt, isAsked: boolean): Promise<ApplyConflict | null> {
  const conflict = await tryApply(attempt, isAsked).catch(
    (error): ApplyConflict => ({ kind: 'error', message: reasonOf(attempt, error) }),
  );
  await attempt.change((draft) => {
    draft.record({ type: conflict ? 'notApplied' : 'applied' });
    draft.state.restoredEarlier = conflict ? undefined : draft.state.plans.apply?.restoresEarlier;
    // After a conflict the next try must look at the working tree afresh.
    draft.state.plans.apply = undefined;
  });
  return conflict;
}

async function tryApply(attempt: Attempt, isAsked: boolean): Promise<ApplyConflict | null> {
  await requireFiles(attempt);
  const { workspace } = attempt;
  const plan = attempt.state.plans.apply ?? (await workspace.planApply(attempt.latestTree, isAsked));
  if ('conflict' in plan) return plan.conflict;
  await attempt.change(({ state }) => {
    state.plans.apply = plan;
  });
  return (await workspace.apply(plan))?.conflict ?? null;
}

async function makeBranch(
  attempt: Attempt,
  spec: SessionSpec,
): Promise<{ branch: string | null; limitations: Limitation[] }> {
  const { workspace, ledger, state } = attempt;
  try {
    const message = await attempt.services.redact(
      ledger.commitMessage ?? `${messageFromTask(spec.task)}\n\nHubo-Session: ${attempt.id}`,
    );
    const plan = state.plans.branch ?? (await workspace.planBranch(ledger.tree, message));
    if (!plan) return { branch: null, limitations: [] };
    // A follow-up on another worker builds on this very commit.
    const pack = state.plans.branch ? undefined : await attempt.packToStore(plan.commit, null);
    await attempt.change(async (draft) => {
      draft.state.plans.branch = plan;
      await writePack(draft, pack);
    });
    return await workspace.makeBranch(plan);
  } catch (error) {
    return { branch: null, limitations: [{ kind: 'branch_failed', message: reasonOf(attempt, error) }] };
  }
}

/** A delivery that cannot succeed still ends in agreement, but one that was merely held up is tried again. */
function reasonOf(attempt: Attempt, error: unknown): string {
  if (outageOf(error) || error instanceof Moved || attempt.signal.aborted) throw error;
  attempt.services.warn(attempt.id, error);
  return messageOf(error);
}
