// Hands the agreed change over. Each plan is journalled before it is carried out, so a retry finishes that very plan.

import type { Result } from '../protocol/api/session.ts';
import type { SessionSpec } from '../protocol/api/spec.ts';
import { limitationsOf } from '../protocol/ledger/limitations.ts';
import { oneLine } from '../protocol/ledger/outline.ts';
import type { ApplyPlan, BranchPlan } from '../protocol/repository/plans.ts';
import { outageOf } from '../service/outages.ts';
import { writePack } from '../store/packs.ts';
import { packToStore, requireFiles } from './cluster/session-files.ts';
import { type Attempt, Moved } from './runtime/attempt.ts';
import { messageOf } from './runtime/runner.ts';

const SUBJECT_CHARACTERS = 70;

export const NOT_APPLIED = 'The change was not applied:';

type Handover = Pick<Result, 'files' | 'branch' | 'delivered' | 'limitations'>;

export async function deliver(attempt: Attempt): Promise<void> {
  const { ledger, baseline } = attempt;
  if (ledger.phase !== 'delivering') return;
  const handover = await handOver(attempt).catch((error): Handover => {
    const limitation = `Nothing could be delivered, but the diff is there to fetch: ${reasonOf(attempt, error)}`;
    return { files: [], branch: null, delivered: false, limitations: [limitation] };
  });
  const limitations = [...limitationsOf(ledger), ...baseline.limitations, ...handover.limitations];
  await attempt.change((draft) => {
    draft.state.result = { ...handover, tree: ledger.tree, limitations };
    draft.record({ type: 'ended', as: 'agreed' });
  });
}

async function handOver(attempt: Attempt): Promise<Handover> {
  await requireFiles(attempt);
  const { ledger, baseline } = attempt;
  const spec = await attempt.spec();
  const wanted = spec.deliver;

  const changes = await attempt.workspace.changes(baseline.tree, ledger.tree);
  const files = [...new Set(changes.flatMap(({ path, oldPath }) => [oldPath, path]))];
  const { branch = null, limitations = [] } = wanted === 'none' ? {} : await makeBranch(attempt, spec);
  const conflict = wanted === 'apply' ? await applyChange(attempt) : null;

  if (ledger.mode === 'implement' && !files.length) limitations.push('Nothing was changed, so there is no branch.');
  if (conflict) limitations.push(`${NOT_APPLIED} ${conflict}`);
  const delivered = wanted === 'apply' ? !conflict : wanted === 'none' || !files.length || branch !== null;
  return { files, branch, delivered, limitations };
}

/** Merges the change into the user's working tree. Gives the reason if it could not. */
export async function applyChange(attempt: Attempt): Promise<string | null> {
  if (attempt.state.applied) return null;
  const conflict = await tryApply(attempt).catch((error) => reasonOf(attempt, error));
  await attempt.change(({ state }) => {
    state.applied = !conflict;
    // After a conflict the next try must look at the working tree afresh.
    state.plans.apply = undefined;
  });
  return conflict;
}

async function tryApply(attempt: Attempt): Promise<string | null> {
  await requireFiles(attempt);
  const { workspace } = attempt;
  const plan = (attempt.state.plans.apply as ApplyPlan | undefined) ?? (await workspace.planApply(attempt.latestTree));
  if ('conflict' in plan) return plan.conflict;
  await attempt.change(({ state }) => {
    state.plans.apply = plan;
  });
  return (await workspace.apply(plan))?.conflict ?? null;
}

async function makeBranch(
  attempt: Attempt,
  spec: SessionSpec,
): Promise<{ branch: string | null; limitations: string[] }> {
  const { workspace, ledger, state } = attempt;
  try {
    const message = await attempt.services.redact(commitMessage(attempt.id, spec));
    const plan = (state.plans.branch as BranchPlan | undefined) ?? (await workspace.planBranch(ledger.tree, message));
    if (!plan) return { branch: null, limitations: [] };
    // A follow-up on another worker builds on this very commit.
    const pack = state.plans.branch ? undefined : await packToStore(attempt, plan.commit, null);
    await attempt.change(async (draft) => {
      draft.state.plans.branch = plan;
      await writePack(draft, pack);
    });
    return await workspace.makeBranch(plan);
  } catch (error) {
    return { branch: null, limitations: [`The branch could not be made: ${reasonOf(attempt, error)}`] };
  }
}

function commitMessage(sessionId: string, { task }: SessionSpec): string {
  const body = task.replaceAll('\0', '').trim();
  const [firstLine = ''] = body.split('\n');
  const subject = oneLine(firstLine, SUBJECT_CHARACTERS);
  return [subject, ...(subject === body ? [] : [body]), `Hubo-Session: ${sessionId}`].join('\n\n');
}

/** A delivery that cannot succeed still ends in agreement, but one that was merely held up is tried again. */
function reasonOf(attempt: Attempt, error: unknown): string {
  if (outageOf(error) || error instanceof Moved || attempt.signal.aborted) throw error;
  attempt.services.warn(attempt.id, error);
  return messageOf(error);
}
