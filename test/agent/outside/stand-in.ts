// Scripts stand-in.mjs, and reads what happened to it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { put } from '../../support/repo.ts';

export const STAND_IN = join(import.meta.dirname, 'stand-in.mjs');

/** Gives a function that reads the entries of its log which have this field. */
export function scriptStandIn(folder: string, steps: object[]) {
  put(folder, { 'script.json': JSON.stringify(steps), 'log.jsonl': '' });
  return (field: string) =>
    readFileSync(join(folder, 'log.jsonl'), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((entry) => field in entry);
}
