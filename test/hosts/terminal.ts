// The screen and the keyboard of a host that runs in a terminal.
import { setTimeout as sleep } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { expect } from 'vitest';

export const [COLUMNS, ROWS] = [200, 50];
const SHOW_TIMEOUT_MS = 180_000;

/** It reads the screen and not the output, in which a host may redraw its status line in the middle of a word. */
export function terminalOf({ stdin, stdout }) {
  const terminal = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true });
  stdout.on('data', (bytes) => terminal.write(bytes));
  stdin.on('error', () => {});

  function screen(): string {
    const { active } = terminal.buffer;
    return Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true)).join('\n');
  }
  const shows = (pattern) => expect.poll(screen, { timeout: SHOW_TIMEOUT_MS }).toMatch(pattern);
  return {
    shows,
    async type(line) {
      stdin.write(line);
      await shows(line);
      // An Enter that comes with the text is taken for part of a paste.
      await sleep(1000);
      stdin.write('\r');
    },
  };
}
