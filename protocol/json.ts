import type { z } from 'zod';
import { describeIssues } from './problems.ts';

/** Parses a JSON file that a person wrote. The error names the file, and the place or field. */
export function parseJsonFile<T>(name: string, bytes: Uint8Array, schema: z.ZodType<T>): T {
  const source = new TextDecoder().decode(bytes);
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${(error as Error).message}`);
  }
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`${name}: ${describeIssues(parsed.error.issues)}`);
  return parsed.data;
}
