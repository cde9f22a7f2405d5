import type { z } from 'zod';
import { describeIssues } from './problems.ts';

/** Parses a JSON file that a person wrote. The error names the file, and the place or field. */
export function parseJsonFile<T>(name: string, bytes: Uint8Array, schema: z.ZodType<T>): T {
  const source = new TextDecoder().decode(bytes);
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch {
    throw new Error(`${name} is not valid JSON: ${describeFault(source)}`);
  }
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`${name}: ${describeIssues(parsed.error.issues)}`);
  return parsed.data;
}

/** The parser's own message often lacks the place, and quotes the file, which may hold a secret. */
function describeFault(source: string): string {
  let [sound, faulty] = [0, source.length + 1];
  while (faulty - sound > 1) {
    const middle = Math.floor((sound + faulty) / 2);
    if (couldGoOn(source.slice(0, middle))) sound = middle;
    else faulty = middle;
  }
  const lines = source.slice(0, sound).split('\n');
  const found = sound < source.length ? JSON.stringify(source[sound]) : 'end of the file';
  return `unexpected ${found} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}.`;
}

/** Whether some valid JSON begins like this. */
function couldGoOn(start: string): boolean {
  try {
    JSON.parse(start);
    return true;
  } catch (error) {
    const { message } = error as Error;
    const position = / JSON at position (\d+)( \(.*\))?$/.exec(message)?.[1];
    return message === 'Unexpected end of JSON input' || Number(position) >= start.length;
  }
}
