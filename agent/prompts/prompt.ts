// A role's system prompt and tools. They hold nothing of the session, so all sessions share one cache entry.
import { readFileSync } from 'node:fs';
import { jsonSchemaOf } from '../../protocol/api/json-schema.ts';
import type { Mode } from '../../protocol/api/request.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import type { Prompt } from '../../store/conversations.ts';
import { toolsOf } from '../tools/toolbox.ts';

export function promptOf(mode: Mode, side: Side, isDelegate: boolean): Prompt {
  const role = isDelegate ? 'delegate' : MODES[mode][side].role;
  const duties = text(role === 'reviewer' && side === 'author' ? 'main-reviewer' : role);
  return {
    system: [`Hubo role: ${role}`, duties.replace('{findings}', text('findings')), text('principles')].join('\n\n'),
    tools: [...toolsOf(mode, side, isDelegate)].map(([name, { description, input }]) => ({
      name,
      description,
      input: jsonSchemaOf(input),
    })),
  };
}

function text(name: string): string {
  return readFileSync(new URL(`${name}.md`, import.meta.url), 'utf8').trim();
}
