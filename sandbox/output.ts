// A command's output: bounded while it is gathered, then cleaned, redacted and cut to what a model can use.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Redact } from '../service/redaction.ts';
import type { CommandResult } from './sandbox.ts';

/** Of the start, and again of the end. */
const KEPT_BYTES = 1024 * 1024;
const SHOWN_HEAD_CHARACTERS = 8000;
const SHOWN_TAIL_CHARACTERS = 16_000;

export class Output {
  totalBytes = 0;
  private readonly head = new Window();
  private readonly tail = new Window();

  add(chunk: Buffer): void {
    const room = Math.max(0, KEPT_BYTES - this.totalBytes);
    this.head.add(chunk.subarray(0, room));
    this.tail.add(chunk.subarray(room));
    this.totalBytes += chunk.length;
  }

  /** Long output is also saved in `folder`. */
  async render(redact: Redact, folder: string): Promise<Pick<CommandResult, 'output' | 'wholeOutput'>> {
    // Redacting comes after cleaning and before cutting, since a colour code or a cut would disguise a secret.
    const text = await redact(this.kept());
    return { output: await this.shortened(text, folder), wholeOutput: { text, hasGap: this.hasGap } };
  }

  private get hasGap(): boolean {
    return this.totalBytes > 2 * KEPT_BYTES;
  }

  private async shortened(text: string, folder: string): Promise<string> {
    const leftOut = text.length - SHOWN_HEAD_CHARACTERS - SHOWN_TAIL_CHARACTERS;
    if (leftOut <= 0) return text;

    const path = join(folder, `output-${randomUUID().slice(0, 8)}.log`);
    const what = this.hasGap ? 'The first and last megabyte are' : 'All of it is';
    // Commands can write in that folder, so an existing name, which could be a link, is never opened.
    const saved = await writeFile(path, text, { flag: 'wx' }).then(
      () => `${what} in ${path}`,
      (error: Error) => `It could not be saved: ${error.message}`,
    );
    const head = text.slice(0, SHOWN_HEAD_CHARACTERS).replace(/\p{Surrogate}$/u, '');
    const tail = text.slice(-SHOWN_TAIL_CHARACTERS).replace(/^\p{Surrogate}/u, '');
    return `${head}\n[The middle of ${this.totalBytes} bytes of output is left out. ${saved}]\n${tail}`;
  }

  private kept(): string {
    const [head, tail] = [this.head.bytes(), this.tail.bytes()];
    const droppedBytes = this.totalBytes - head.length - tail.length;
    if (droppedBytes === 0) return clean(Buffer.concat([head, tail]));
    // The word on each side of the gap goes too: it could be half a secret.
    const before = clean(head).replace(/(?<!\S)\S{1,4096}$/, '');
    const after = clean(tail).replace(/^\S{1,4096}(?!\S)/, '');
    return `${before}\n[${droppedBytes} bytes left out]\n${after}`;
  }
}

/** The last `KEPT_BYTES` of what it was given, in one buffer however small the pieces were. */
class Window {
  private buffer = Buffer.alloc(0);
  private length = 0;

  add(chunk: Buffer): void {
    if (this.length + chunk.length > this.buffer.length) {
      const kept = this.bytes();
      const size = 2 * (kept.length + chunk.length);
      if (size > this.buffer.length) this.buffer = Buffer.allocUnsafe(size);
      this.length = kept.copy(this.buffer);
    }
    this.length += chunk.copy(this.buffer, this.length);
  }

  bytes(): Buffer {
    return this.buffer.subarray(Math.max(0, this.length - KEPT_BYTES), this.length);
  }
}

// Node's `stripVTControlCharacters` also takes the words between a colour code and a bell.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*|[ -/]*[0-~])/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is what it replaces
const TO_LINE_START = /\x1b\[[01]?G/g;

/** A progress bar draws its line again after each carriage return. */
function withoutRedraws(line: string): string {
  if (!line.includes('\r')) return line;
  const frames = line.split('\r').filter((frame) => frame.trim());
  if (frames.length <= 3) return frames.join('\n');
  return `${frames[0]}\n[${frames.length - 2} redraws of this line left out]\n${frames.at(-1)}`;
}

function clean(bytes: Buffer): string {
  return bytes
    .toString()
    .replace(TO_LINE_START, '\r')
    .replace(ESCAPE_SEQUENCE, '')
    .split('\n')
    .map(withoutRedraws)
    .join('\n')
    .replace(/[^\P{Control}\t\n]/gu, '');
}
