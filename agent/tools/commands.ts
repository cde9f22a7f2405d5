// The tools that run a command in the sandbox.
import { z } from 'zod';
import { setupOf } from '../../protocol/ledger/ledger.ts';
import type { CommandResult } from '../../sandbox/sandbox.ts';
import type { SessionOutput, SessionTool } from './session-tool.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 600;
const GIT_STASH = /\bgit\s(?:[^\n;&|]{0,200}\s)?stash\b/;

const command = z.string().refine((text) => text.trim() && !text.includes('\0'), 'must be a command, with no NUL');

export const bash: SessionTool<{ command: string; timeoutSeconds?: number }> = {
  description: `Run a command in a fresh shell at the checkout's root, with no input. Directory changes, exports and background jobs end with it. Times out after ${DEFAULT_SECONDS} s unless you say.`,
  input: z.object({ command, timeoutSeconds: z.number().positive().optional() }),
  async run({ command, timeoutSeconds = DEFAULT_SECONDS }, { attempt, checkout, signal }) {
    // A role must be able to run what Hubo will run as a check.
    const timeoutMs = 1000 * Math.min(timeoutSeconds, Math.max(MAX_SECONDS, attempt.ledger.terms.checkTimeoutSeconds));
    if (GIT_STASH.test(command)) await checkout.allowStash();
    const { sandboxPaths } = checkout;
    return outputOf(
      command,
      await attempt.services.sandbox.run({ command, sandboxPaths, registries: false, timeoutMs, signal }),
    );
  },
};

export const setup: SessionTool<{ command?: string }> = {
  description:
    "Run an install command with the package registries in reach. It is repeated in every checkout. Without one, rerun the session's set-up.",
  input: z.object({ command: command.optional() }),
  async run({ command }, { attempt, checkout, signal }) {
    const result = await checkout.install(setupOf(attempt.ledger.terms), command, signal);
    const output = outputOf(command ? `setup: ${command}` : 'setup', result);
    return { ...output, installed: result.exitCode === 0 ? command : undefined };
  },
};

function outputOf(command: string, { output, ending }: CommandResult): SessionOutput {
  return { text: `${output.trimEnd() || '(no output)'}\n[${ending}]`, ran: { command, ending } };
}
