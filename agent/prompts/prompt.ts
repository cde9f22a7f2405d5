// A role's system prompt and tools. They hold nothing of the session, so all sessions share one cache entry.
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Mode } from '../../protocol/api/request.ts';
import type { ToolSpec } from '../../protocol/conversation.ts';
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

/** Without what tells a model nothing, since every call pays for it. The input is checked against the zod schema. */
function jsonSchemaOf(schema: z.ZodType): ToolSpec['input'] {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      delete jsonSchema.additionalProperties;
      // llama.cpp turns schemas into a grammar, and refuses a whole request for a pattern that it cannot translate.
      delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return json;
}
