// Questions at a terminal. No choice is the default, so a stray Enter decides nothing.
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { print } from './layout.ts';

/** Letters, because the options and the answers are often numbers themselves. */
const KEYS = [...'abcdefghijklmnopqrstuvwxyz'];

export interface Prompter {
  /** The line that was typed, which may be empty. */
  line(question: string): Promise<string>;
  /** The index of the option that was chosen, or the text that was typed in its place if `orText` invites any. */
  choose(options: string[], orText?: string): Promise<number | string>;
}

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** What was typed before a question appeared is no answer to it. */
export async function discardTypeAhead(): Promise<void> {
  const DRAIN_MS = 50;
  process.stdin.setRawMode(true).resume();
  await sleep(DRAIN_MS);
  process.stdin.pause().setRawMode(false);
}

/** A question rejects when `signal` aborts. Ctrl-C and Ctrl-D act as SIGINT does outside a question. */
export function prompter(signal?: AbortSignal): Prompter {
  async function line(question: string): Promise<string> {
    const reader = createInterface({ input: process.stdin, output: process.stderr });
    const pasted: string[] = [];
    reader.on('SIGINT', interrupt).on('close', interrupt);
    reader.on('line', (more) => pasted.push(more));
    try {
      // The further lines of a paste arrive together with its first, and belong to the same answer.
      const first = await reader.question(`${question}: `, { signal });
      return [first, ...pasted, reader.line].join('\n').trim();
    } finally {
      reader.off('close', interrupt).close();
    }
  }

  async function choose(options: string[], orText?: string): Promise<number | string> {
    const keys = KEYS.slice(0, options.length);
    print(process.stderr, options.map((option, index) => `  ${keys[index] ?? '-'}) ${option}`).join('\n'));
    const range = keys.length > 2 ? `a to ${keys.at(-1)}` : keys.join(' or ');
    for (;;) {
      const answer = await line(`Choose ${range}${orText ? `, or type ${orText}` : ''}`);
      if (keys.includes(answer.toLowerCase())) return keys.indexOf(answer.toLowerCase());
      if (orText && answer && !KEYS.includes(answer.toLowerCase())) return answer;
    }
  }

  return { line, choose };
}

/** Handlers are called at once, as a real signal would reach them only after the question had failed. */
export function interrupt(): void {
  if (!process.emit('SIGINT', 'SIGINT')) process.kill(process.pid, 'SIGINT');
}
