// A session of many rounds on a 10,000-line change.
import { bash, clear, finding, object, report, respond, write } from '../../../demo/replies.ts';
import type { ScriptOptions } from '../../../demo/scripted-model.ts';

const FILES = Array.from({ length: 20 }, (_, index) => `src/part-${index + 10}.js`);
const LINES_IN_A_FILE = 500;
/** With the one line that the worker changes in each round. */
export const ADDED_LINES = FILES.length * LINES_IN_A_FILE + 1;

/** In each round but the last the reviewer closes one finding and raises the next. */
export function longSession(rounds: number): ScriptOptions {
  const line = 'export const value& = compute("a line of about the usual length", &);';
  const fill = `mkdir src; for file in ${FILES.join(' ')}; do seq ${LINES_IN_A_FILE} | sed 's/.*/${line}/' > $file; done`;
  const fixes = Array.from({ length: rounds - 1 }, (_, index) => [
    write('a.txt', `version ${index}\n`),
    respond({ [`R${index + 1}.1`]: 'FIXED' }),
  ]);
  const reviewer = (index: number) => {
    const closed: Record<string, string> = index ? { [`R${index}.1`]: 'CLOSED' } : {};
    if (index === rounds - 1) return clear(closed, { skipped: FILES.map((path) => ({ path, reason: 'Generated.' })) });
    const location = { path: FILES[index % FILES.length], line: 1 + ((index * 37) % LINES_IN_A_FILE) };
    return object(closed, { findings: [finding(`Defect ${index + 1} gives a wrong value.`, { location })] });
  };
  return { worker: [bash(fill), report(), ...fixes.flat()], reviewer, keepPrompts: false };
}
