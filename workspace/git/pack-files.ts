// The packs in a folder of objects, by name. Git never changes a pack, so any number of folders can have a hard link to one.
import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from './system/disk.ts';

/** How the name of a pack begins if all in it was committed in the user's repository. Only these are ever shared. */
export const HISTORY = 'history';

const fileOf = (objects: string, name: string, type: string): string => join(objects, 'pack', `${name}.${type}`);

/** Git uses a pack only once it has an index, so that is made last and removed first. */
export function packsIn(objects: string): string[] {
  const files = existsSync(join(objects, 'pack')) ? readdirSync(join(objects, 'pack')) : [];
  return files.flatMap((file) => /^(\w+-[0-9a-f]+)\.idx$/.exec(file)?.[1] ?? []);
}

export function isHistory(name: string): boolean {
  return name.startsWith(`${HISTORY}-`);
}

export function indexOf(objects: string, name: string): string {
  return fileOf(objects, name, 'idx');
}

export function bytesOf(objects: string, names: string[]): number {
  const files = names.flatMap((name) => [fileOf(objects, name, 'pack'), indexOf(objects, name)]);
  return files.reduce((sum, file) => sum + (statOf(file)?.size ?? 0), 0);
}

/** Gives those that it could link: a pack may be gone, or have as many links as the file system allows. */
export function linkPacks(from: string, to: string, names: string[]): string[] {
  mkdirSync(join(to, 'pack'), { recursive: true });
  return names.filter((name) => {
    try {
      for (const type of ['pack', 'idx']) linkOver(fileOf(from, name, type), fileOf(to, name, type));
      return true;
    } catch (error) {
      if (['ENOENT', 'EMLINK'].includes((error as NodeJS.ErrnoException).code ?? '')) return false;
      throw error;
    }
  });
}

/** As `linkPacks`, where none may be missed. */
export function linkAllPacks(from: string, to: string, names: string[]): void {
  if (linkPacks(from, to, names).length < names.length) throw new Error(`A pack in ${from} could not be linked.`);
}

/** A pack's name is a digest of its content, so a link may take the place of a file with the same name. */
function linkOver(source: string, destination: string): void {
  const present = statOf(destination);
  if (present && present.ino === statOf(source)?.ino) return;
  const link = present ? `${destination}.${randomUUID()}` : destination;
  linkSync(source, link);
  if (present) renameSync(link, destination);
}

export function removePacks(objects: string, names: string[]): void {
  for (const name of names)
    for (const type of ['idx', 'rev', 'pack']) rmSync(fileOf(objects, name, type), { force: true });
}

/** The objects that are in no pack. */
export function looseIds(objects: string): string[] {
  return readdirSync(objects)
    .filter((folder) => /^[0-9a-f]{2}$/.test(folder))
    .flatMap((folder) => readdirSync(join(objects, folder)).map((name) => folder + name))
    .filter((id) => /^[0-9a-f]+$/.test(id));
}

/** The variable with which git also reads this folder. */
export function borrowing(objects: string): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objects.replace(/["\\]/g, '\\$&')}"` };
}
