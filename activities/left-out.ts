// Tells the user of the worker's new files that the agreed change does not hold.
import type { Limitation } from '../protocol/ledger/limitations.ts';
import type { SessionState } from '../store/state.ts';
import { aboutPaths, toRaw } from '../workspace/git/paths.ts';

/** `changed` are the files of the change, which may have gained one of them since. */
export function leftOutLimitations({ leftOut }: SessionState, changed: string[]): Limitation[] {
  const missing = (paths: string[] = []): string[] => paths.filter((path) => !changed.includes(path)).map(toRaw);
  return [
    ...aboutPaths('ignored_source_files', missing(leftOut?.ignored)),
    ...aboutPaths('check_output_left_out', missing(leftOut?.unannounced)),
  ];
}
