// Makes some of a file's assertions false. Each keeps the function that it calls, since that is what is being tested.
import { syntaxOf } from '../weakening/languages.ts';
import { blank } from '../weakening/outline.ts';

interface Edit {
  /** The function that asserts. */
  name: string;
  start: number;
  end: number;
  text: string;
}

type Span = Pick<Edit, 'start' | 'end'>;

/** A runner is slow to explain a failure, and a few show as much as many. */
const MAX_EDITS = 12;
const MAX_CALL_CHARS = 2000;

const EQUALITY =
  /(?<![\w$.])(?:(?:assert(?:\.strict)?|s?t|require|Assert)\.(?!not|Not)(?:\w*[eE]quals?|same|is)|(?:self\.|Assert(?:ions)?\.)?assert(?!Not)\w*Equals?|assert_eq!|assert_equal|(?:deep|strict|deepStrict)Equal)[( ]/g;
const MATCHER = /(?<=\)\s{0,40}\.)(?:toBe|toEqual|toStrictEqual|isEqualTo|to\.(?:deep\.)?(?:equal|eql)|to eq)\(/g;
const TRUTH =
  /(?<![\w$.])(?:assert(?:\.ok|!)?|s?t\.(?:ok|notOk|true|false)|(?:self\.)?assert(?:True|False)|Assert\.(?:Is)?(?:True|False))\(/g;
const PYTHON_ASSERT = /(?<=^[ \t]{0,80})assert /gm;
const GO_CONDITION = /(?<=\bif (?:[^;\n]{1,200}; )?)[^;\n{]{1,200}(?= \{\s{1,40}t\.(?:Error|Fatal|Fail))/g;
const TESTS_OF_RUST = /#\[(?:cfg\(test\)|test)\]/;

/** The same text if it has no assertion of a known form. */
export function falsify(path: string, text: string): string {
  const syntax = syntaxOf(path);
  if (!syntax) return text;
  const from = path.endsWith('.rs') ? text.search(TESTS_OF_RUST) : 0;
  const edits = from < 0 ? [] : editsOf(path, text, blank(text, syntax)).filter(({ start }) => start >= from);
  let [result, limit] = [text, text.length];
  for (const { start, end, text: replacement } of sample(edits).sort((a, b) => b.start - a.start)) {
    if (end > limit) continue;
    result = result.slice(0, start) + replacement + result.slice(end);
    limit = start;
  }
  return result;
}

/** The first and last use of each function, and others from all over the file. */
function sample(edits: Edit[]): Edit[] {
  const ofEach = (list: Edit[]): Edit[] => [...new Map(list.map((edit) => [edit.name, edit])).values()];
  const step = Math.ceil(edits.length / MAX_EDITS);
  const spread = edits.filter((_, at) => at % step === 0);
  return [...new Set([...ofEach(edits), ...ofEach(edits.toReversed()), ...spread])].slice(0, MAX_EDITS);
}

/** `code` is `text` with its comments and strings blanked. */
function editsOf(path: string, text: string, code: string): Edit[] {
  const isPython = path.endsWith('.py');
  const isDynamic = /\.(?:[cm]?[jt]sx?|py|rb)$/.test(path);
  const source = ({ start, end }: Span): string => text.slice(start, end);
  const negated = (span: Span) => ({ ...span, text: `${isPython ? 'not ' : '!'}(${source(span)})` });
  const otherLiteral = (span: Span) => {
    const other = otherThan(source(span).trim(), isDynamic);
    return other === undefined ? [] : [{ ...span, text: ` ${other}` }];
  };
  // Where types are checked, only a literal can be replaced by something that is sure to compile.
  const unequal = (spans: Span[]) =>
    spans.flatMap(otherLiteral).at(-1) ?? (isDynamic && spans.map((span) => ({ ...span, text: ' "hubo"' })).at(-1));
  const each = (pattern: RegExp, edit: (operands: Span[]) => Omit<Edit, 'name'> | false | undefined): Edit[] =>
    [...code.matchAll(pattern)].flatMap(({ 0: name, index }) => {
      const made = edit(operandsAt(code, index + name.length, name.endsWith('(')));
      return made ? [{ ...made, name }] : [];
    });

  if (path.endsWith('.go')) {
    const conditions = [...code.matchAll(GO_CONDITION)].map(({ 0: { length }, index }) => ({
      ...negated({ start: index, end: index + length }),
      name: 'if',
    }));
    return [...conditions, ...each(EQUALITY, (operands) => unequal(operands.slice(1, 3)))];
  }
  const statement = ([span]: Span[]) => {
    const at = span ? code.slice(span.start, span.end).lastIndexOf('==') : -1;
    const isComparison = span && at >= 0 && !/\b(?:or|if|not)\b/.test(code.slice(span.start, span.end));
    return span && ((isComparison && otherLiteral({ ...span, start: span.start + at + 2 })[0]) || negated(span));
  };
  return [
    ...each(EQUALITY, (operands) => operands.length > 1 && unequal(operands.slice(0, 2))),
    ...each(MATCHER, (operands) => unequal(operands.slice(0, 1))),
    ...each(TRUTH, ([first]) => first && negated(first)),
    ...(isPython ? each(PYTHON_ASSERT, statement) : []),
  ];
}

/** They end at the closing bracket, or else with the line. */
function operandsAt(code: string, start: number, inBrackets: boolean): Span[] {
  const spans: Span[] = [];
  let [depth, from] = [0, start];
  for (const { 0: token, index } of code.slice(start, start + MAX_CALL_CHARS).matchAll(/[()[\]{},\n]/g)) {
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth--;
    const isEnd = depth < 0 || (depth === 0 && token === '\n' && !inBrackets);
    if (!isEnd && (depth > 0 || token !== ',')) continue;
    // A comment at the end of the line would swallow a closing bracket, and looks like a string once it is blanked.
    const isUnclear = token === '\n' && /[\s\\]/.test(code[start + index - 1] ?? '');
    spans.push({ start: from, end: start + index });
    if (isEnd) return isUnclear && spans.length === 1 && !/==\s+$/.test(code.slice(from, start + index)) ? [] : spans;
    from = start + index + 1;
  }
  return [];
}

const OPPOSITES: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };

function otherThan(literal: string, isDynamic: boolean): string | undefined {
  if (/^-?\d+(?:\.\d+)?$/.test(literal)) return literal.replace(/\d(?=\.|$)/, (digit) => `${Math.abs(+digit - 1)}`);
  const string = isDynamic ? /^[bur]?(["'`])(?:(?!\1)[^\\\n]|\\.)*\1$/ : /^b?"(?:[^"\\\n]|\\.)*"$/;
  if (string.test(literal)) return literal.replace(/["'`]/, '$&hubo');
  return Object.hasOwn(OPPOSITES, literal) ? OPPOSITES[literal] : undefined;
}
