// The sandbox as sessions use it. Each command gets its session's variables and services here, so no caller can forget
// them, and the services end when their turn or their round of checks does.
import type { Ledger } from '../protocol/ledger/ledger.ts';
import { isInRounds } from '../protocol/ledger/phases.ts';
import { secretsOf } from '../protocol/secrets.ts';
import type { Sandbox, SandboxPaths } from '../sandbox/sandbox.ts';
import type { Store } from '../store/store.ts';

interface Use {
  sandboxPaths: SandboxPaths;
  isForRole: boolean;
  /** As they were when the services were last used. */
  phase: Ledger['phase'];
  turn: number;
}

export function sessionSandbox(sandbox: Sandbox, store: Store): Sandbox {
  /** By session, and then by checkout. */
  const uses = new Map<string, Map<string, Use>>();

  function endServices(sessionId: string, ledger: Ledger | undefined): void {
    const ofSession = uses.get(sessionId);
    for (const [name, use] of ofSession ?? []) {
      if (ledger && isStillNeeded(use, ledger)) continue;
      ofSession?.delete(name);
      void sandbox.stopServices(use.sandboxPaths);
    }
    if (!ofSession?.size) uses.delete(sessionId);
  }

  const { onCommit } = store;
  store.onCommit = (draft) => {
    onCommit?.(draft);
    endServices(draft.id, draft.state.ledger);
  };

  return {
    ...sandbox,
    async run(command) {
      const { sandboxPaths } = command;
      if (!sandboxPaths.owner) return sandbox.run(command);
      const { sessionId, checkout } = sandboxPaths.owner;
      const { terms, phase, turn } = (await store.state(sessionId)).ledger;
      const isForRole = checkout === 'author' || checkout === 'challenger';
      const { env, services } = terms;
      try {
        // A role needs its shell to mend a service that its change broke.
        return await sandbox.run({ ...command, env, secrets: secretsOf(terms), services, mayLackServices: isForRole });
      } finally {
        if (services?.length) {
          // The session may have moved on while the command ran.
          uses.set(
            sessionId,
            (uses.get(sessionId) ?? new Map()).set(checkout, { sandboxPaths, isForRole, phase, turn }),
          );
          endServices(sessionId, (await store.state(sessionId).catch(() => undefined))?.ledger);
        }
      }
    },
  };
}

function isStillNeeded({ isForRole, phase, turn }: Use, now: Ledger): boolean {
  if (!isInRounds(now) || now.escalation) return false;
  if (isForRole) return now.phase === phase && now.turn === turn;
  // Hubo's runs beside a turn, such as the baseline run, may outlast that turn.
  return phase !== 'checks' || now.phase === 'checks';
}
