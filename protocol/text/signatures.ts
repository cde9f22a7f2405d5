// A tool's input as a TypeScript type. No API parses a schema that is sent as text, and this form is a third as long.
import type { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

export function signatureOf(schema: Schema): string {
  const type = choicesOf(schema).join(' | ');
  return schema.description ? `${type} /* ${schema.description} */` : type;
}

function choicesOf(schema: Schema): string[] {
  const { anyOf, type, items, properties, required = [] } = schema;
  if (anyOf) return anyOf.map(signatureOf);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value));
  if (type === 'array') {
    const item = signatureOf(items as Schema);
    return [choicesOf(items as Schema).length > 1 ? `(${item})[]` : `${item}[]`];
  }
  if (properties) {
    const fields = Object.entries(properties).map(
      ([name, field]) => `${name}${required.includes(name) ? '' : '?'}: ${signatureOf(field as Schema)}`,
    );
    return [`{${fields.join(', ')}}`];
  }
  const isPlain = typeof type === 'string' && type !== 'object' && !('const' in schema);
  return [isPlain ? type : JSON.stringify(schema)];
}
