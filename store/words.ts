// Splits text into the words that a search compares. The databases' own rules differ, and depend on the locale.

const MAX_WORD_CHARACTERS = 40;
/** PostgreSQL takes a megabyte of distinct words in one document. */
const MAX_DOCUMENT_BYTES = 900_000;
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*|\p{Extended_Pictographic}/gu;
const RUNS = new RegExp(`(${UNSPACED.source}+)`, 'u');

/** What a text is found by. That includes the parts of a name such as `parseDate`. */
export function wordsOfDocument(text: string): string[] {
  const parts = text.replace(/(\p{Ll})(?=\p{Lu})/gu, '$1 ');
  const words = new Set([...wordsOf(text, true), ...(parts === text ? [] : wordsOf(parts, true))]);
  let bytes = 0;
  return [...words].filter((word) => {
    bytes += Buffer.byteLength(word) + 1;
    return bytes <= MAX_DOCUMENT_BYTES;
  });
}

/** A document matches if, for each of these, it has a word that begins so. */
export function wordsOfQuery(text: string): string[] {
  return [...new Set(wordsOf(text, false))];
}

function wordsOf(text: string, isDocument: boolean): string[] {
  const runs = [...new Set(folded(text).match(WORD))].flatMap((word) => word.split(RUNS)).filter(Boolean);
  return runs.flatMap((run) => {
    const letters = [...run];
    if (!UNSPACED.test(run)) return letters.slice(0, MAX_WORD_CHARACTERS).join('');
    // These scripts do not mark where a word ends, so every pair of neighbours is one.
    const pairs = letters.map((letter, at) => letter + (letters[at + 1] ?? ''));
    return isDocument || pairs.length === 1 ? pairs : pairs.slice(0, -1);
  });
}

/** Without case, accents and variant forms. By way of upper case, "ß" becomes "ss". */
function folded(text: string): string {
  const lower = text.normalize('NFKD').toUpperCase().toLowerCase();
  return lower
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ς', 'σ')
    .normalize();
}
