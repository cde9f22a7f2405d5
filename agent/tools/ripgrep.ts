// Runs ripgrep for `grep` and `glob`.
import { stat } from 'node:fs/promises';
import { basename, isAbsolute, relative } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { execa } from 'execa';
import picomatch from 'picomatch';
import { ToolError } from '../../service/errors.ts';
import { expectRegular } from '../../workspace/checkout/confined-files.ts';
import type { Place } from '../../workspace/checkout/confined-paths.ts';
import { splitRecords } from './lines.ts';
import type { FileContext } from './tool.ts';

const TIMEOUT_SECONDS = 60;
const RECORD_BYTES = 4 * 1024 * 1024;
/** The time to match a glob grows steeply with each wildcard. */
const MAX_WILDCARDS = 8;

// Only the checkout's git rules hide files: not the operator's settings, and not an `.ignore` that a role could add.
// Links are not followed. Warnings are off because they would quote an ignore file, which may link to any file.
const FIXED_OPTIONS = [
  '--no-config',
  '--hidden',
  '--glob=!.git',
  '--no-ignore-dot',
  '--no-ignore-global',
  '--no-messages',
];

interface Search {
  place: Place;
  options: string[];
  separator?: number;
}

/** Hands each record of the output to `take`. The search ends as soon as that returns false. */
export async function ripgrep(
  { place, options, separator }: Search,
  { root, signal }: FileContext,
  take: (record: string) => boolean,
): Promise<void> {
  const stats = await stat(place.real);
  if (!stats.isDirectory()) expectRegular(place, stats);
  if (options.some((option) => option.includes('\0'))) throw new ToolError('A pattern cannot hold NUL. Write \\x00.');
  const search = execa(rgPath, [...FIXED_OPTIONS, ...options, '--', place.real], {
    cwd: root,
    extendEnv: false,
    stdin: 'ignore',
    buffer: { stdout: false },
    reject: false,
    timeout: TIMEOUT_SECONDS * 1000,
    cancelSignal: signal,
  });
  await splitRecords(search.stdout, { keepBytes: RECORD_BYTES, separator }, (record) => {
    const wantsMore = take(record.toString());
    if (!wantsMore) search.kill();
    return wantsMore;
  });
  const result = await search;
  signal.throwIfAborted();
  if (result.timedOut) throw new ToolError(`The search took over ${TIMEOUT_SECONDS} s. Narrow it with path.`);
  if (result.code === 'E2BIG') throw new ToolError('The pattern is too long.');
  if (result.exitCode === 2 && result.stderr) throw new ToolError(result.stderr.slice(0, 1000).toWellFormed());
  if (result.exitCode === undefined && !result.isTerminated) throw result;
}

/** Returns a filter for absolute paths. ripgrep's own globs are not used, because they would include ignored files. */
export function globFilter(glob: string, { real }: Place, { root }: FileContext): (path: string) => boolean {
  if ((glob.match(/\*+/g)?.length ?? 0) > MAX_WILDCARDS || glob.length > 1000) {
    throw new ToolError(`The glob is too complex. Use at most ${MAX_WILDCARDS} wildcards and 1000 characters.`);
  }
  const matches = picomatch(glob || '*', { dot: true });
  if (!glob.includes('/')) return (path) => matches(basename(path));
  if (isAbsolute(glob)) return (path) => matches(path);
  // Models write globs relative to either the search path or the checkout's root, so both are tried to avoid a false
  // "no matches".
  return (path) => matches(relative(real, path)) || (real !== root && matches(relative(root, path)));
}

/** The path to show the model: relative if it is inside the checkout, and otherwise absolute. */
export function nameOf(path: string, { inCheckout }: Place, { root }: FileContext): string {
  return inCheckout ? relative(root, path) : path;
}
