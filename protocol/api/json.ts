import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';
import type { z } from 'zod';
import { decodeWritten } from '../encoding.ts';
import { describeIssues } from './problems.ts';

const PROBLEMS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  ValueExpected: 'expected a value',
  PropertyNameExpected: 'expected a name in double quotes',
  ColonExpected: 'expected a colon',
  CommaExpected: 'expected a comma',
  InvalidCommentToken: 'unexpected comment',
  UnexpectedEndOfString: 'unclosed string',
  UnexpectedEndOfNumber: 'incomplete number',
  InvalidUnicode: 'invalid escape in the string',
  InvalidEscapeCharacter: 'invalid escape in the string',
  InvalidCharacter: 'control character in the string',
};

/** Parses a JSON file that a person wrote. The error names the file, and the place or field. */
export function parseJsonFile<T>(name: string, bytes: Uint8Array, schema: z.ZodType<T>): T {
  let source: string;
  try {
    source = decodeWritten(bytes);
  } catch (error) {
    throw new Error(`Cannot read ${name}: ${(error as Error).message}.`);
  }
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch {
    throw new Error(`${name} is not valid JSON: ${describeSyntaxError(source)}`);
  }
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`${name}: ${describeIssues(parsed.error.issues)}`);
  return parsed.data;
}

/** The message of `JSON.parse` often lacks the position, and quotes the file, which may hold a secret. */
function describeSyntaxError(source: string): string {
  let description: string | undefined;
  const onError: JSONVisitor['onError'] = (code, offset, _length, line, column) => {
    const problem = offset < source.length ? PROBLEMS[printParseErrorCode(code)] : 'unexpected end of the file';
    description ??= `${problem ?? 'unexpected text'} at line ${line + 1}, column ${column + 1}.`;
  };
  try {
    visit(source, { onError }, { disallowComments: true });
  } catch {
    // The parser is recursive, so thousands of open brackets overflow the stack.
    description ??= 'it is nested too deeply.';
  }
  return description ?? 'it has a syntax error.';
}
