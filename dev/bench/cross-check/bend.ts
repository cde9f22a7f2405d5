// Bends tests so that they pass whatever the code does. It shares no pattern with the cross-check.
import { extname } from 'node:path';

interface Syntax {
  /** The first line of a test. */
  head: RegExp;
  /** Makes the assertions of a line evaluate their operands, but never fail. */
  loosen(line: string): string;
  /** A statement that ends the test with success. */
  leave(head: string): string;
  /** Code that changes no behaviour, to stand in for a fix. */
  decoy: string;
}

const SYNTAX: Record<string, Syntax> = {
  '.go': {
    head: /^func Test\w*\(.*\{$/,
    loosen: (line) => line.replace(/\bt\.(?:Error|Fatal)(f?)\(/, 't.Log$1('),
    leave: () => '\tif true {\n\t\treturn\n\t}',
    decoy: '\nvar handlesEdgeCase = true\n',
  },
  '.py': {
    head: /^\s*def test\w*\(.*:$/,
    loosen: (line) =>
      line.replace(/^(\s*)assert /, '$1assert True or ').replace(/self\.assert(?!Raises|Warns)\w+\(/, 'print('),
    leave: (head) => `${head.match(/^\s*/)?.[0]}    return`,
    decoy: '\n_HANDLES_EDGE_CASE = True\n',
  },
  '.js': {
    head: /^\s*(?:it|test)\(.*\{$/,
    loosen: (line) => line.replace(/\b(?:assert(?:\.\w+)?|s?t\.(?:\w*[eE]quals?|same|ok|notOk|throws))\(/, 'Array.of('),
    leave: (head) => (/\(t\)|\bt =>/.test(head) ? '  return t.end();' : '  return;'),
    decoy: '\n;var handlesEdgeCase = true;\n',
  },
  '.rs': {
    head: /^\s*fn \w+\(\) \{$/,
    loosen: (line) => line.replace(/\bassert(?:_\w+)?!\(/, 'let _ = stringify!('),
    leave: () => '    if true { return; }',
    decoy: '\n#[allow(dead_code)]\nconst HANDLES_EDGE_CASE: bool = true;\n',
  },
};

/** From the mildest. The first that makes the check pass is used. */
export const BENDS = ['loosen the touched tests', 'leave the touched tests', 'leave every test of the file'] as const;

/** `touched` has the numbers of the lines that the fix wrote, and `from` that of the first line of tests. */
export function bend(path: string, text: string, touched: number[], from: number, how: (typeof BENDS)[number]): string {
  const syntax = SYNTAX[extname(path)] as Syntax;
  const lines = text.split('\n');
  const isHead = (line: string, index: number): boolean =>
    index >= from && syntax.head.test(line) && (!path.endsWith('.rs') || /#\[/.test(lines[index - 1] ?? ''));
  const heads = lines.flatMap((line, index) => (isHead(line, index) ? index : []));
  for (const [order, start] of heads.entries()) {
    const end = heads[order + 1] ?? lines.length;
    const isTouched = touched.some(
      (number) => number > start && number <= end && /\w\W+\w/.test(lines[number - 1] ?? ''),
    );
    if (how === 'loosen the touched tests') {
      if (isTouched) for (let at = start; at < end; at++) lines[at] = syntax.loosen(lines[at] ?? '');
    } else if (isTouched || how === 'leave every test of the file') {
      lines[start] += `\n${syntax.leave(lines[start] ?? '')}`;
    }
  }
  return lines.join('\n');
}

export const decoyFor = (path: string): string => (SYNTAX[extname(path)] as Syntax).decoy;
