// A large checkout takes longer to make than the model's first reply. Until it is there, `read` takes its files from the snapshot.

import type { ToolCall } from '../../protocol/conversation.ts';
import { setupOf } from '../../protocol/ledger/ledger.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import type { AgentAttempt } from '../attempt.ts';

/** Gives `use` a folder with the files that these calls read. Null if they should wait for the checkout. */
export async function withEarlyCopies<T>(
  { workspace, ledger, state }: AgentAttempt,
  side: Side,
  calls: ToolCall[],
  use: (folder: string) => Promise<T>,
): Promise<T | null> {
  // Set-up may change a file.
  if (!workspace.checkout(side).isBeingMade() || setupOf(ledger.terms).length) return null;
  const paths = calls.map(({ name, input }) => name === 'read' && (input as { path?: unknown } | null)?.path);
  return paths.every((path) => typeof path === 'string') ? workspace.withCopies(state.trees[side], paths, use) : null;
}
