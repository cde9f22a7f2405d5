import type { RawPath } from '../../protocol/repository/git.ts';
import { toText } from '../git/paths.ts';

const MAX_BYTES = 700;
const DEPTHS = [Number.POSITIVE_INFINITY, 2, 1];

/** The files of a tree, a line each, with folders collapsed to a count of their files until the list is short enough. */
export function describeLayout(paths: RawPath[]): string {
  const fits = (lines: string[]) => lines.length < MAX_BYTES && lines.join('\n').length <= MAX_BYTES;
  let lines: string[] = [];
  for (const depth of paths.length < MAX_BYTES ? DEPTHS : DEPTHS.slice(1)) {
    lines = summarise(paths, depth);
    if (fits(lines)) return toText(lines.join('\n'));
  }
  // Folders say the most about a project, and dotfiles the least.
  const rank = (line: string) => (line.startsWith('.') ? 2 : line.includes('/') ? 0 : 1);
  const shown = lines.toSorted((one, other) => rank(one) - rank(other)).slice(0, MAX_BYTES / 2);
  while (!fits(shown)) shown.pop();
  return toText([...shown.sort(), `(and ${lines.length - shown.length} more)`].join('\n'));
}

function summarise(paths: RawPath[], depth: number): string[] {
  const counts = new Map<RawPath, number>();
  for (const path of paths) {
    const steps = path.split('/');
    const name = steps.length > depth ? `${steps.slice(0, depth).join('/')}/` : path;
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  // A line break in a name must not be mistaken for another line of the prompt.
  return [...counts].map(([name, count]) => {
    const line = name.replace(/[\n\r]/g, '?');
    return name.endsWith('/') ? `${line} (${count} ${count === 1 ? 'file' : 'files'})` : line;
  });
}
