// Reads what import statements bring into a file, in the forms that the common languages share.

export interface Import {
  /** What the file calls it. Empty for a wildcard, and for an import that is there only for its effects. */
  name: string;
  /** The module, and then what is taken from it. */
  from: string;
}

export const IMPORT = /^\s*(?:import\b|from \S+ import\b|use |using |require\b|(?:const|let|var) [^=]+= require\()/;
const STATEMENT =
  /^[ \t]*(?:(?:import|const|let|var) [\w$, ]{0,80}\{[^{}]{0,2000}\}.*|from \S+ import \([^()]{0,2000}\)|.+)/gm;
const KEYWORD = /\b(?:import|from|use|using|require|const|let|var|type|static)\b/g;
const MAX_STATEMENT_CHARS = 4000;

export function importsIn(text: string): Import[] {
  return (text.match(STATEMENT) ?? [])
    .filter((statement) => IMPORT.test(statement.slice(0, MAX_STATEMENT_CHARS)))
    .flatMap((statement) => importsOf(statement.slice(0, MAX_STATEMENT_CHARS).trim()));
}

function importsOf(statement: string): Import[] {
  const source = /["'].*|(?<=^from )\S+|(?<=^use )(?:\w+::)+/.exec(statement)?.[0] ?? '';
  const module = source.replaceAll("'", '"').replace(/;$/, '');
  const imports = statement
    .replace(source, ' ')
    .replace(KEYWORD, ' ')
    .split(/[,{}();=]/)
    .flatMap((item) => item.trim() || [])
    .map((item) => ({ name: /[\w$]+$/.exec(item)?.[0] ?? '', from: `${module} ${item}`.trim() }));
  // Any code may follow a semicolon.
  const hasEffects = imports.length === 0 || /;\s*[^\s/#]/.test(statement);
  return hasEffects ? [...imports, { name: '', from: statement }] : imports;
}
