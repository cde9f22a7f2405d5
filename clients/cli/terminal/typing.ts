// Takes what the user types while a session is being shown, a line at a time.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface, type Interface } from 'node:readline';
import { Writable } from 'node:stream';
import { canAsk, interrupt } from './prompt.ts';

/** The lines of a paste arrive within this time of each other, and belong together. */
const PASTE_MS = 30;

export class Typing {
  private reader?: Interface;
  private lines: string[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    /** Called after each key, with the line so far and a bar at the cursor. Empty if there is no line. */
    private readonly onDraft: (draft: string) => void,
    private readonly onText: (text: string) => void,
  ) {}

  start(): void {
    if (this.reader) return;
    // Readline does the editing. The status line shows the draft, so that reports can be printed above it.
    const output = new Writable({ write: (_chunk, _encoding, done) => done() });
    const reader = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
    reader.on('SIGINT', interrupt).on('close', interrupt);
    reader.on('SIGCONT', () => reader.resume());
    reader.on('line', (line) => {
      this.lines.push(line);
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.flush(), PASTE_MS);
    });
    process.stdin.on('keypress', this.showDraft);
    this.reader = reader;
  }

  /** Gives the line that was begun and not sent. */
  stop(): string {
    this.flush();
    const draft = this.reader?.line ?? '';
    process.stdin.off('keypress', this.showDraft);
    this.reader?.off('close', interrupt).close();
    this.reader = undefined;
    this.onDraft('');
    return draft.trim();
  }

  private flush(): void {
    clearTimeout(this.timer);
    const text = this.lines.splice(0).join('\n').trim();
    if (text) this.onText(text);
  }

  private readonly showDraft = (): void => {
    const { line = '', cursor = 0 } = this.reader ?? {};
    this.onDraft(line && `${line.slice(0, cursor)}▏${line.slice(cursor)}`);
  };
}

/** A job in the background would be stopped for reading the terminal, and a pager in a pipe needs the keys itself. */
export function ownsKeyboard(): boolean {
  if (!canAsk() || !process.stdout.isTTY) return false;
  if (!existsSync('/proc/self/stat'))
    return (
      spawnSync('ps', ['-o', 'stat=', '-p', `${process.pid}`], { encoding: 'utf8' }).stdout?.includes('+') ?? false
    );
  const [, , group, , , foreground] = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return group === foreground;
}
