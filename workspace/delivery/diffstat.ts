import type { FileStat } from '../../protocol/api/session.ts';
import type { GitStore } from '../git/git-store.ts';
import { splitRecords, toText } from '../git/paths.ts';
import { diffTrees } from '../git/trees.ts';

/** The lines that each file gained and lost. */
export async function diffstat(store: GitStore, from: string, to: string): Promise<FileStat[]> {
  const records = splitRecords(await diffTrees(store, from, to, ['-z', '-M', '--numstat']));
  const count = (text?: string): number | null => (text === '-' ? null : Number(text));
  const stats: FileStat[] = [];
  for (let at = 0; at < records.length; at++) {
    const [, added, removed, named] = /^(\S+)\t(\S+)\t(.*)$/s.exec(records[at] ?? '') ?? [];
    // A rename has no name here. Its old and new names follow as two records.
    const oldPath = named ? undefined : toText(records[++at] ?? '');
    const path = toText(named || (records[++at] ?? ''));
    stats.push({ path, oldPath, added: count(added), removed: count(removed) });
  }
  return stats;
}
