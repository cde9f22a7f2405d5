// Text from a file or standard input.
import { createReadStream } from 'node:fs';
import { decodeWritten } from '../../../protocol/encoding.ts';
import { CommandError } from '../exit.ts';

/** The API takes no larger request. */
const MAX_INPUT_BYTES = 1024 * 1024;

/** Reads text with its line endings normalised and its trailing white space removed. */
export async function readProse(file: string): Promise<string> {
  return (await readText(file)).replace(/\r\n?/g, '\n').trimEnd();
}

/** An argument itself, or standard input if it is a dash. */
export async function argumentOrInput(argument: string): Promise<string> {
  return argument === '-' ? readProse(argument) : argument;
}

export async function readText(file: string): Promise<string> {
  const name = file === '-' ? 'standard input' : file;
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      bytes += chunk.length;
      if (bytes > MAX_INPUT_BYTES) throw new Error('it is larger than the 1 MB that a request may hold');
      chunks.push(chunk);
    }
    return decodeWritten(Buffer.concat(chunks));
  } catch (error) {
    throw new CommandError(`Cannot read ${name}: ${(error as Error).message}.`);
  }
}
