// The schema of a tool's input, as a model is shown it.
import { z } from 'zod';

/** Without what tells a model nothing, since every call pays for it. The input is checked against the zod schema. */
export function jsonSchemaOf(schema: z.core.$ZodType): Record<string, unknown> {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      // llama.cpp turns schemas into a grammar, and refuses a whole request for a pattern that it cannot translate.
      delete jsonSchema.pattern;
      if (jsonSchema.type === 'string') delete jsonSchema.allOf;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return json;
}
