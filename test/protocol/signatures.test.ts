import { expect, test } from 'vitest';
import { z } from 'zod';
import { promptOf } from '../../agent/prompts/prompt.ts';
import { jsonSchemaOf } from '../../protocol/api/json-schema.ts';
import { signatureOf } from '../../protocol/text/signatures.ts';

test('an input is written as a type, with its descriptions', () => {
  const input = z.object({
    path: z.string().regex(/\S/).regex(/^[^-]/),
    verdict: z.enum(['CLEAR', 'FINDINGS']).describe('Unless you ask').optional(),
    places: z.array(z.object({ line: z.int() }).nullable()),
  });
  expect(signatureOf(jsonSchemaOf(input))).toBe(
    '{path: string, verdict?: "CLEAR" | "FINDINGS" /* Unless you ask */, places: ({line: integer} | null)[]}',
  );
});

test('what has no short form stays a schema', () => {
  expect(signatureOf({ type: 'object', additionalProperties: { type: 'string' } })).toContain('"additionalProperties"');
});

test.each([
  ['implement', 'author'],
  ['implement', 'challenger'],
  ['review', 'author'],
  ['review', 'challenger'],
] as const)("in %s, no name, choice or description of the %s's tools is lost", (mode, side) => {
  for (const { input } of promptOf(mode, side, false).tools) {
    const words: string[] = [];
    JSON.stringify(input, (key, value) => {
      if (key === 'properties') words.push(...Object.keys(value));
      if (key === 'enum' || (key === 'description' && typeof value === 'string')) words.push(...[value].flat());
      return value;
    });
    expect(words.filter((word) => !signatureOf(input).includes(word))).toEqual([]);
  }
});
