// Syntax colours. This is the largest part of the page, so it is loaded only when code comes into view.
import { common, createLowlight } from 'lowlight';

/** A grammar can take very long over a line of minified code. */
const MAX_LINE_CHARACTERS = 1000;

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

export interface Piece {
  text: string;
  /** The grammar's classes, such as `hljs-keyword`. */
  kind?: string;
}

/** The pieces of each line. `language` is a name or a file extension. There are none for a line that is left plain. */
export function piecesOf(lines: string[], language: string): Piece[][] {
  if (!lowlight.registered(language)) return [];
  const pieces: Piece[][] = [[]];
  const visit = (node: Node, kind?: string): void => {
    if (node.type === 'element') {
      for (const child of node.children) visit(child, [node.properties.className].flat().join(' '));
    } else if (node.type === 'text') {
      node.value.split('\n').forEach((text, at) => {
        if (at) pieces.push([]);
        if (text) pieces.at(-1)?.push({ text, kind });
      });
    }
  };
  const code = lines.map((line) => (line.length > MAX_LINE_CHARACTERS ? '' : line)).join('\n');
  for (const node of lowlight.highlight(language, code).children) visit(node);
  return pieces;
}
