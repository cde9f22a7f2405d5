// Edits a hubo.json as its author would.
import { existsSync, readFileSync } from 'node:fs';
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { parseJsonFile } from '../../protocol/api/json.ts';
import { type RepoConfig, repoConfigSchema } from '../../protocol/api/request.ts';
import { decodeWritten, markedEncoding } from '../../protocol/encoding.ts';

export type ConfigEdit = [path: JSONPath, value: unknown];

/** The file's new bytes, with its layout, line ends and encoding kept. Throws if it is not valid, before or after. */
export function editedConfig(file: string, editsOf: (config: RepoConfig) => ConfigEdit[]): Buffer {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.from('{}\n');
  const edits = editsOf(parseJsonFile(file, bytes, repoConfigSchema));
  let source = decodeWritten(bytes);
  const indent = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  // A new field goes first, because the library lays out anew the line that it appends to.
  const options = { formattingOptions, getInsertionIndex: () => 0 };
  for (const [path, value] of edits) source = applyEdits(source, modify(source, path, value, options));
  parseJsonFile(file, Buffer.from(source), repoConfigSchema);
  return encodedLike(bytes, source);
}

function encodedLike(original: Buffer, text: string): Buffer {
  const encoding = markedEncoding(original);
  if (!encoding) return Buffer.from(original.toString().startsWith('\ufeff') ? `\ufeff${text}` : text);
  const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
