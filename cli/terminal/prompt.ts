// Questions at a terminal. No choice is the default, so an Enter that was typed during the wait decides nothing.
import { createInterface } from 'node:readline/promises';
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

/** A question rejects when `signal` aborts. Ctrl-C and Ctrl-D act as SIGINT does outside a question. */
export function prompter(signal?: AbortSignal): Prompter {
  async function line(question: string): Promise<string> {
    const reader = createInterface({ input: process.stdin, output: process.stderr });
    const interrupt = (): void => void process.kill(process.pid, 'SIGINT');
    // A closed reader no longer keeps the process alive until the signal arrives.
    const keepAlive = setInterval(() => {}, 1000);
    reader.on('SIGINT', interrupt).on('close', interrupt);
    try {
      return (await reader.question(`${question}: `, { signal })).trim();
    } finally {
      clearInterval(keepAlive);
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
