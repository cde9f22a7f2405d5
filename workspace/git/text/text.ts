// Tells text from other bytes, and decodes it. Text is UTF-8, or UTF-16 with its byte order mark.
import { markedEncoding } from '../../../protocol/encoding.ts';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Git looks at as many bytes to decide whether a file is binary. */
export const PROBE_BYTES = 8000;
const MAX_CONTROL_SHARE = 0.3;
const MAX_ODD_SHARE_BESIDE_NUL = 0.1;
const MAX_ASCII_SHARE_IN_UTF16 = 0.95;

/** The text without its byte order mark. Bytes that fit no character become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** The start of a file is enough, here and in the two functions below. */
export function encodingOf(bytes: Uint8Array): Encoding {
  const marked = markedEncoding(bytes);
  if (!marked || isUtf32(bytes)) return 'utf-8';
  // A shell runs a script that merely begins with the mark, and decoding would turn its code into Chinese characters.
  const rest = bytes.subarray(2, PROBE_BYTES);
  const ascii = rest.filter((byte) => byte < 0x7f && !isControl(byte)).length;
  return rest.includes(0x0a) && ascii > rest.length * MAX_ASCII_SHARE_IN_UTF16 ? 'utf-8' : marked;
}

/** Unlike git, this lets source text hold a stray NUL, which would otherwise keep the file from its reviewer. */
export function isBinary(bytes: Uint8Array): boolean {
  const codes = Array.from(decodeText(bytes.subarray(0, PROBE_BYTES)), (character) => character.charCodeAt(0));
  const controls = codes.filter(isControl).length;
  if (controls > codes.length * MAX_CONTROL_SHARE) return true;
  const odd = controls + codes.filter((code) => code === 0xfffd).length;
  return codes.includes(0) && odd > Math.max(1, codes.length * MAX_ODD_SHARE_BESIDE_NUL);
}

/** The name of the encoding, if these bytes are text that Hubo cannot decode. */
export function foreignEncoding(bytes: Uint8Array): string | undefined {
  if (isUtf32(bytes)) return 'UTF-32';
  const start = Buffer.from(bytes.subarray(0, 16)).toString('latin1');
  return /^\0?([\t\n\r -~]\0){7}/.test(start) ? 'UTF-16 without a byte order mark' : undefined;
}

/** A NUL shows as nothing, and some APIs drop it, so a model is given its picture. */
export function withVisibleNul(text: string): string {
  return text.replaceAll('\0', '␀');
}

/** One character for each code unit of the file, mark included, so that `fromUnits` gives back the very bytes. */
export function toUnits(bytes: Buffer, encoding: Encoding): string {
  if (encoding === 'utf-8') return bytes.toString('latin1');
  const whole = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  return (encoding === 'utf-16be' ? whole.swap16() : whole).toString('utf16le');
}

export function fromUnits(units: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8') return Buffer.from(units, 'latin1');
  const bytes = Buffer.from(units, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

function isUtf32(bytes: Uint8Array): boolean {
  return ['fffe0000', '0000feff'].includes(Buffer.from(bytes.subarray(0, 4)).toString('hex'));
}

function isControl(code: number): boolean {
  return code < 0x09 || (code > 0x0d && code < 0x20);
}
