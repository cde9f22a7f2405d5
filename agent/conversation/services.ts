// Tries the session's services before any work is paid for.
import { Blocked } from '../../service/errors.ts';
import type { Checkout } from '../../workspace/workspace.ts';
import type { AgentAttempt } from '../attempt.ts';

const TIMEOUT_MS = 60_000;

/** For a checkout that no role has changed. On any other, a failure is the worker's to mend, and its commands say so. */
export async function requireServices(
  { ledger, services, signal }: AgentAttempt,
  { sandboxPaths }: Checkout,
): Promise<void> {
  if (!ledger.terms.services?.length) return;
  const command = { command: 'true', sandboxPaths, registries: false, timeoutMs: TIMEOUT_MS, signal };
  const { serviceFailure } = await services.sandbox.run(command);
  if (serviceFailure) throw new Blocked({ kind: 'service_failed', ...serviceFailure });
}
