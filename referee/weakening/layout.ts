// Tells the whitespace that is only layout from the whitespace that a program can notice.

/** In `python` the depth of a line counts, and in `shell` the breaks between words and between commands do. */
export type Layout = 'free' | 'python' | 'shell';

const STRING =
  /"""[\s\S]{0,5000}?"""|'''[\s\S]{0,5000}?'''|`[^`]{0,5000}`|"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'/;
const STRING_OR_SPACE = new RegExp(`(${STRING.source})|\\s+`, 'g');
const SHELL_TOKEN = new RegExp(`(?:${STRING.source}|[^\\s;&|()<>]){1,5000}|[;&|()<>\\n]`, 'g');
const PYTHON_TOKEN = new RegExp(`${STRING.source}|#.*|\\\\\\n|[()[\\]{}]|\\n[ \\t]*(?=\\S)`, 'g');

/** A text that is the same for all versions of some code that differ only in layout or in their style of quotes. */
export function withoutLayout(text: string, layout: Layout): string {
  if (layout === 'shell') {
    const words = (text.replaceAll('\\\n', ' ').match(SHELL_TOKEN) ?? []).join(' ').replaceAll('\n', ';');
    // Only double quotes expand a variable.
    return words.replace(/'([^'$`]*)'/g, '"$1"').replace(/(?<=[|&;]|\b(?:then|do|else))(?: ;)+/g, '');
  }
  return (layout === 'python' ? withDepths(text) : text)
    .replace(STRING_OR_SPACE, (_, string) => string ?? '')
    .replaceAll("'", '"')
    .replace(/,(?=[\]})])/g, '');
}

/** Puts the depth of its block before each statement, so that the width of an indent does not count. */
function withDepths(text: string): string {
  const indents = [0];
  let brackets = 0;
  return text.replace(PYTHON_TOKEN, (token) => {
    if ('([{'.includes(token)) brackets++;
    if (')]}'.includes(token)) brackets--;
    if (!token.startsWith('\n') || brackets > 0) return token === '\\\n' ? '' : token;
    const indent = token.length - 1;
    while ((indents.at(-1) ?? 0) > indent) indents.pop();
    if (indents.at(-1) !== indent) indents.push(indent);
    return `\n${indents.length}:`;
  });
}
