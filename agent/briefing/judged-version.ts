import { createHash } from 'node:crypto';
import { targetText } from '../../protocol/api/spec.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Shown } from '../tools/tool.ts';
import { type Coverage, isWanted, markSeen } from './coverage.ts';

/** A role's commands can stash or rewrite a file in its checkout, so a read counts only if it was of the judged bytes. */
export async function markRead(attempt: AgentAttempt, coverage: Coverage, path: string, shown: Shown): Promise<void> {
  if (!isWanted(coverage, path) || targetText((await attempt.spec()).target) !== undefined) return;
  const { sha256, ...lines } = shown;
  const [judged] = await attempt.workspace.readFiles(attempt.ledger.tree, [path]);
  if (judged && createHash('sha256').update(judged).digest('hex') === sha256) {
    markSeen(coverage, { by: 'read', path, ...lines });
  }
}
