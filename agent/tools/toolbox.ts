// Which tools each role has.

import { z } from 'zod';
import { type Mode, text } from '../../protocol/api/request.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import { REPORT_SCHEMAS } from '../../protocol/ledger/reports.ts';
import { bash, setup } from './commands.ts';
import { diff } from './diff.ts';
import { edit } from './edit.ts';
import { glob } from './glob.ts';
import { grep } from './grep.ts';
import { proof } from './proof.ts';
import { readFileOrAttachment } from './read-attachment.ts';
import type { SessionTool } from './session-tool.ts';
import { write } from './write.ts';

export type Tool =
  /** Changes nothing, so several run together. */
  | (SessionTool & { kind: 'reads' })
  /** Runs alone, and again after a crash. */
  | (SessionTool & { kind: 'edits' })
  /** Runs alone, and never twice. */
  | (SessionTool & { kind: 'runs' })
  | { kind: 'delegates' | 'reports'; description: string; input: z.ZodType };

export const delegateInput = z.object({ task: text });

export function toolsOf(mode: Mode, side: Side, isDelegate: boolean): Map<string, Tool> {
  const { writes } = MODES[mode][side];
  const tools = new Map<string, Tool>();
  for (const [name, tool] of Object.entries({ read: readFileOrAttachment, grep, glob, diff }))
    tools.set(name, { ...tool, kind: 'reads' });
  tools.set('bash', { ...bash, kind: 'runs' });
  if (writes) tools.set('edit', { ...edit, kind: 'edits' }).set('write', { ...write, kind: 'edits' });
  if (isDelegate) return tools;

  tools.set('proof', { ...proof, kind: 'runs' });
  if (writes) tools.set('setup', { ...setup, kind: 'runs' });
  const delegates = writes ? 'a large, separable part' : 'one aspect of a large target (several run side by side)';
  return tools
    .set('delegate', {
      kind: 'delegates',
      description: `Hand ${delegates} to a fresh agent with your rights. It knows only the session's task and yours.`,
      input: delegateInput,
    })
    .set('submit_report', { kind: 'reports', description: 'End your turn.', input: REPORT_SCHEMAS[mode][side] });
}
