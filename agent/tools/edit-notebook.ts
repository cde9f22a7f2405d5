// Edits a notebook through the text that `read` shows of it. Only the source of the cell is written anew.
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { type Cell, cellText } from '../../workspace/git/text/notebook.ts';

/** Where each cell's source begins in the text that is shown, as a line number. */
export function firstLinesOf(cells: Cell[]): number[] {
  let heading = 1;
  return cells.map((cell) => {
    const first = heading + 1;
    heading += cellText(cell).split('\n').length - 1;
    return first;
  });
}

/** `sources` are the new ones, by the index of their cell. */
export function withSources(json: string, sources: Map<number, string>): string {
  const tree = parseTree(json);
  let result = json;
  // From the last to the first, so that the offsets hold.
  for (const [cell, source] of [...sources].sort(([one], [other]) => other - one)) {
    const node = tree && findNodeAtLocation(tree, ['cells', cell, 'source']);
    if (!node) throw new Error(`The notebook has no source for cell ${cell}.`);
    const end = node.offset + node.length;
    result = result.slice(0, node.offset) + writtenLike(json.slice(node.offset, end), source) + result.slice(end);
  }
  return result;
}

/** Keeps the layout of the old value: one string or a list of lines, its indentation, and its way with other scripts. */
function writtenLike(old: string, source: string): string {
  const escapesOtherScripts = /\\u(?!00[0-7])/.test(old);
  const quoted = (text: string): string =>
    JSON.stringify(text).replace(/[\u0080-\uffff]/g, (unit) =>
      escapesOtherScripts ? `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}` : unit,
    );
  if (!old.startsWith('[')) return quoted(source);
  if (!source) return '[]';
  const inside = old.slice(1, -1);
  const opening = inside.slice(0, inside.length - inside.trimStart().length);
  const closing = inside.slice(inside.trimEnd().length);
  return `[${opening}${source
    .split(/(?<=\n)/)
    .map(quoted)
    .join(`,${opening}`)}${closing}]`;
}
