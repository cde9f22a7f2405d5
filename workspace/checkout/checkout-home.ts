// A checkout's `HOME`. Tools install and cache there, so what one snapshot's check left could make a later one pass.
import { chmodSync, readdirSync } from 'node:fs';
import type { RawPath } from '../../protocol/repository/git.ts';
import { copyTree, remove } from '../git/system/disk.ts';
import { restoreInventory, takeInventory } from './inventory.ts';

/** Records the home as set-up left it. The copy avoids a new set-up when a tool has only rewritten its own metadata. */
export async function recordHome(home: string, signal: AbortSignal): Promise<void> {
  const names = namesIn(home);
  await takeInventory(inventoryOf(home), home, names);
  await remove(copyOf(home));
  if (names.length) await copyTree(home, copyOf(home), signal);
}

/** Makes the home what it was when it was recorded. False if that needs a new set-up. */
export function restoreHome(home: string): Promise<boolean> {
  return restoreInventory(inventoryOf(home), home, namesIn(home), copyOf(home));
}

const inventoryOf = (home: string) => `${home}.json`;
const copyOf = (home: string) => `${home}.kept`;

function namesIn(home: string): RawPath[] {
  chmodSync(home, 0o755);
  return readdirSync(home, 'latin1');
}
