// Names the invisible or look-alike character that keeps an edit from matching. A model cannot see it in an excerpt.

const LOOK_ALIKES: Record<string, string> = {
  "'": '‘’‚‛′´ʼ',
  '"': '“”„‟″',
  '-': '‐‑‒–—―−',
  '/': '⁄∕',
  x: '×хχ',
  a: 'аα',
  c: 'с',
  e: 'е',
  i: 'іı',
  j: 'ј',
  o: 'оο',
  p: 'рρ',
  s: 'ѕ',
  v: 'ν',
  y: 'у',
  A: 'АΑ',
  B: 'ВΒ',
  C: 'С',
  E: 'ЕΕ',
  H: 'НΗ',
  I: 'ІΙ',
  K: 'КΚ',
  M: 'МΜ',
  N: 'Ν',
  O: 'ОΟ',
  P: 'РΡ',
  T: 'ТΤ',
  X: 'ХΧ',
  '': '␀',
};
const PLAIN = new Map(Object.entries(LOOK_ALIKES).flatMap(([plain, all]) => [...all].map((one) => [one, plain])));
const NOT_PLAIN = /[^\t\n -~]/gu;
const INVISIBLE = /[\p{Control}\p{Format}\p{Mark}]/gu;
const NAMES: [RegExp, string][] = [
  [/[\u00a0\u202f]/, 'a no-break space'],
  [/\u200b/, 'a zero-width space'],
  [/\u00ad/, 'a soft hyphen'],
  [/\r/, 'a carriage return'],
  [/\p{Bidi_Control}/u, 'a mark of writing direction'],
  [/\p{Control}/u, 'a control character'],
  [/\p{Format}/u, 'an invisible character'],
  [/\p{Mark}/u, 'a combining mark'],
  [/\p{Space_Separator}/u, 'a space'],
  [/[‘-‟]/, 'a curly quote'],
  [/[‐-―−]/, 'a dash'],
  [/\p{Script=Cyrillic}/u, 'a Cyrillic letter'],
  [/\p{Script=Greek}/u, 'a Greek letter'],
];

/** Undefined unless `wanted` would match but for such characters. */
export function lookAlikeMiss(text: string, wanted: string): string | undefined {
  const file = text.replaceAll('\r\n', '\n');
  const [plainFile, plainWanted] = [plain(file), plain(wanted)];
  const position = plainWanted ? plainFile.indexOf(plainWanted) : -1;
  if (position < 0) return undefined;

  const before = plainFile.slice(0, position).split('\n');
  const lines = file.split('\n').slice(before.length - 1, before.length + wanted.split('\n').length);
  const found = [...lines.join('\n')];
  let start = 0;
  for (let left = before.at(-1)?.length ?? 0; left > 0; start += 1) left -= plain(found[start] ?? ' ').length;
  // An invisible character just before the match is no part of it.
  while (found[start] && !plain(found[start] ?? '') && !wanted.startsWith(found[start] ?? '')) start += 1;

  const given = [...wanted];
  const at = given.findIndex((character, index) => character !== found[start + index]);
  if (at < 0) return undefined;
  const line = before.length + given.slice(0, at).filter((character) => character === '\n').length;
  return `Line ${line} has ${nameOf(found[start + at])} where oldText has ${nameOf(given[at])}.`;
}

function plain(text: string): string {
  return text.replace(NOT_PLAIN, (one) => PLAIN.get(one) ?? one.normalize('NFKD').replace(INVISIBLE, ''));
}

function nameOf(character: string | undefined): string {
  if (character === undefined) return 'nothing';
  const code = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
  const name = character === '\n' ? 'a line end' : NAMES.find(([pattern]) => pattern.test(character))?.[1];
  return `${name ?? JSON.stringify(character)} (${code})`;
}
