import { z } from 'zod';
import { itemOf } from '../../protocol/ledger/ledger.ts';
import { type Proof, proofSchema } from '../../protocol/ledger/reports.ts';
import { tryProof } from '../../referee/proofs.ts';
import { ToolError } from '../../service/errors.ts';
import { commandOutput } from './commands.ts';
import type { SessionTool } from './session-tool.ts';

export const proof: SessionTool<Partial<Proof> & { id?: string }> = {
  description: "Run a finding's proof by `id`, or try a new one, as Hubo would: on a clean checkout of the change.",
  input: proofSchema.partial().extend({ id: z.string().optional() }),
  async run({ id, command, files }, { attempt }) {
    const wanted = command ? { command, files } : id && itemOf(attempt.ledger, id)?.proof;
    if (!wanted) throw new ToolError(id ? `${id} has no proof.` : 'Give `id`, or `command` with any `files`.');
    const run = await tryProof(attempt, attempt.latestTree, wanted);
    if (run instanceof Error) throw new ToolError(`The proof cannot be run: ${run.message}`);
    return commandOutput(`proof: ${wanted.command}`, run);
  },
};
