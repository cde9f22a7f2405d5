// Hides the pieces of private keys that come without a header or a footer, as from `sed -n` or in a hunk of a diff.
// Nothing in such a piece tells it from a certificate or a digest, so it is compared with the keys that are at hand.
import { rgPath } from '@vscode/ripgrep';
import { execa } from 'execa';
import { makeMarker } from './markers.ts';
import { privateKeyLines } from './private-keys.ts';

/** Gives texts that may hold whole keys, or null if they could not be searched. */
export type KeySource = () => Promise<string[] | null>;

const PIECE = /(?:\\+[nrt])?([A-Za-z0-9/][A-Za-z0-9+/]{15,}={0,2})/g;
/** The public half of a key repeats some of its bytes, so such a block is matched only to be passed over. */
const PUBLIC_BLOCK =
  /-----BEGIN [A-Z ]{0,12}(?:CERTIFICATE|PUBLIC KEY)-----(?:(?!-----)[\s\S]){0,16000}-----END [A-Z ]{0,12}(?:CERTIFICATE|PUBLIC KEY)/;
const PIECE_OR_BLOCK = new RegExp(`${PUBLIC_BLOCK.source}|${PIECE.source}`, 'g');
const SEARCH_TIMEOUT_MS = 10_000;
const MAX_FOUND_BYTES = 8 * 1024 * 1024;
/** These are large, and the keys in them are published with their packages. */
const SKIPPED_FOLDERS = ['.git', 'node_modules', 'site-packages'];

/** The sources are asked once, and only when a text holds something that could be a piece of a key. */
export function createKeyHider(...sources: KeySource[]): (text: string) => Promise<string> {
  let known: Promise<string | null> | undefined;
  return async (text) => {
    if (!hasRandomPiece(text)) return text;
    known ??= keysOf(sources);
    const keys = await known;
    if (keys === '') return text;
    return text.replace(PIECE_OR_BLOCK, (match, piece?: string) => {
      if (!piece) return match;
      const isKey = keys === null ? looksLikeKeyLine(piece) : keys.includes(piece.replaceAll('+', ''));
      return isKey ? match.slice(0, -piece.length) + makeMarker('private key') : match;
    });
  };
}

/** The keys in the files below these folders, ignored ones too. Links are not followed. */
export function keysBelow(...folders: string[]): KeySource {
  return async () => {
    const options = [
      ...['--no-config', '--no-messages', '--no-ignore', '--hidden', '--max-filesize=4M', '--no-filename'],
      ...SKIPPED_FOLDERS.map((name) => `--glob=!${name}`),
      ...['--multiline', '--regexp=(?s-u)-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?-----END'],
    ];
    const { stdout, exitCode, isMaxBuffer } = await execa(rgPath, [...options, '--', ...folders], {
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      timeout: SEARCH_TIMEOUT_MS,
      maxBuffer: MAX_FOUND_BYTES,
    });
    return exitCode === undefined || isMaxBuffer ? null : [stdout];
  };
}

/** All their lines joined, so that a key is known however it has been wrapped. */
async function keysOf(sources: KeySource[]): Promise<string | null> {
  const found = await Promise.all(sources.map((source) => source()));
  const lines = found
    .flatMap((texts) => texts ?? [])
    // A line's leading plus is taken for a diff's sign, so none is compared.
    .flatMap((text) => privateKeyLines(text).map(({ start, end }) => text.slice(start, end).replaceAll('+', '')));
  return found.includes(null) ? null : lines.join('');
}

function hasRandomPiece(text: string): boolean {
  for (const { 1: piece = '', index } of text.matchAll(PIECE)) {
    if (looksRandom(piece) && !/sha\d+-$/.test(text.slice(Math.max(0, index - 8), index))) return true;
  }
  return false;
}

/** Names and paths have few capitals, or nothing else. */
function looksRandom(piece: string): boolean {
  const start = piece.slice(0, 200);
  const capitals = start.replace(/[^A-Z]/g, '').length;
  return (
    capitals > start.length / 5 && /[a-z]/.test(start) && (piece.length >= 60 || !/[a-z]{4}[A-Z][a-z]{3}/.test(start))
  );
}

/** When the keys are not known, all that has the shape of one is hidden. */
function looksLikeKeyLine(piece: string): boolean {
  return piece.length >= 60 && piece.length <= 76 && looksRandom(piece);
}
