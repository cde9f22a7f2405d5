// The text of a file that a person wrote for Hubo, such as hubo.json or a task.

/** The encoding that a file's byte order mark names, if that is UTF-16. */
export function markedEncoding([first, second]: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : undefined;
}

/**
 * Reads UTF-8, and UTF-16 with its mark. The other encodings cannot be told apart, and a wrong guess would change a
 * command or a path without a word, so it throws an error whose message completes "Cannot read the file: ".
 */
export function decodeWritten(bytes: Uint8Array): string {
  const encoding = markedEncoding(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    const cause = encoding ? 'it is not valid UTF-16' : 'it is not UTF-8, but perhaps Windows-1252';
    throw new Error(`${cause}; save it as UTF-8`);
  }
  if (text.includes('\0')) {
    throw new Error('it holds NUL characters, as UTF-32 and UTF-16 with no byte order mark do; save it as UTF-8');
  }
  return text;
}
