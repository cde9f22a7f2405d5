// Finds the lines of private keys in a text. They also come with line numbers, diff signs, quotes and escapes, and cut
// short, so the text is walked word by word: only base64 is ever taken, and the first word of other code ends the key.

export interface Span {
  start: number;
  end: number;
}

interface Word extends Span {
  text: string;
}

const BOUNDARY = /-----(BEGIN|END) [A-Z0-9 ]{0,12}PRIVATE KEY(?: BLOCK)?-----/g;
/** An escaped line end and a header of PEM or PGP are matched so that they are passed over. A diff's sign is left out. */
const WORD = /\\+[nrt]|(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]{0,100}|([A-Za-z0-9/=][A-Za-z0-9+/=]*)/g;
const MAX_KEY_CHARACTERS = 16_000;
const MAX_PREFIX_CHARACTERS = 300;
/** Keys are wrapped at 64 to 76 characters. */
const FULL_LINE_CHARACTERS = 60;
/** The last line is short, and PGP adds a checksum. */
const MAX_SHORT_WORDS = 2;
/** How DER's sequence with a version number, and OpenSSH's own format, begin. */
const KEY_START = /^(MI[GHI]|M[C-H].CAQ|b3BlbnNzaC1rZXk)/;

export function privateKeyLines(text: string): Span[] {
  const boundaries = [...text.matchAll(BOUNDARY)];
  return boundaries.flatMap(({ 0: boundary, 1: kind, index }, at) => {
    const [previous, next] = [boundaries[at - 1], boundaries[at + 1]];
    const afterPrevious = previous ? previous.index + previous[0].length : 0;
    const prefix = linePrefix(text, Math.max(afterPrevious, index - MAX_PREFIX_CHARACTERS), index);
    if (kind === 'END') {
      if (prefix.length || previous?.[1] === 'BEGIN') return [];
      return linesBeforeFooter(wordsOf(text, Math.max(afterPrevious, index - MAX_KEY_CHARACTERS), index));
    }
    const start = index + boundary.length;
    const end = Math.min(next?.index ?? text.length, start + MAX_KEY_CHARACTERS);
    return linesAfterHeader(wordsOf(text, start, end), new Set(prefix), next?.[1] === 'END' && next.index === end);
  });
}

/** `fillers` are the words that stand before the header, such as a file's name, and so may begin every line. */
function linesAfterHeader(all: Word[], fillers: Set<string>, isClosed: boolean): Span[] {
  const words = all.filter((word) => isFullLine(word) || !fillers.has(word.text));
  const first = words.findIndex(isFullLine);
  if (first < 0) return [];
  if (isClosed && KEY_START.test(words[first]?.text ?? '')) return linesAmongCode(words);
  if (first > 0) return [];

  const end = words.findIndex((word) => !isFullLine(word));
  const [full, rest] = end < 0 ? [words, []] : [words.slice(0, end), words.slice(end)];
  if (isClosed && rest.length <= MAX_SHORT_WORDS) return words;
  // Only a key's last line is padded, whereas a digest nearly always is.
  return full[0]?.text.endsWith('=') && !KEY_START.test(full[0].text) ? [] : full;
}

/** A key that is built up by calls, one for each line. Whatever stands between its lines is no part of it. */
function linesAmongCode(words: Word[]): Span[] {
  const last = words.findLastIndex(isFullLine);
  const code = new Set(words.slice(0, last).map(({ text }) => text));
  const rest = words.slice(last + 1).filter(({ text }) => !code.has(text));
  return [...words.filter(isFullLine), ...(rest.length <= MAX_SHORT_WORDS ? rest : [])];
}

/** What `tail` shows of a key. */
function linesBeforeFooter(words: Word[]): Span[] {
  const last = words.findLastIndex(isFullLine);
  if (last < 0 || words.length - 1 - last > MAX_SHORT_WORDS) return words.slice(-1).filter(isLastLine);
  return words.slice(words.findLastIndex((word, at) => at < last && !isFullLine(word)) + 1);
}

/** Base64 comes in fours, and unlike a word it has padding, or capitals after its start. */
function isLastLine({ text }: Word): boolean {
  return text.length % 4 === 0 && /=$|^(?=.*[a-z]).+[A-Z]/.test(text);
}

function isFullLine({ text }: Word): boolean {
  return text.length >= FULL_LINE_CHARACTERS && /[g-z]/i.test(text);
}

/** Those with a letter or padding, which leaves out line numbers and the slashes of a comment. */
function wordsOf(text: string, from: number, to: number): Word[] {
  return [...text.slice(from, to).matchAll(WORD)].flatMap(({ 1: word, index }) =>
    word && /[A-Za-z]|\d=/.test(word) ? { text: word, start: from + index, end: from + index + word.length } : [],
  );
}

function linePrefix(text: string, from: number, to: number): string[] {
  const start = from + text.slice(from, to).lastIndexOf('\n') + 1;
  return wordsOf(text, start, to).map((word) => word.text);
}
