// What the real runners printed for tiny projects. A name is the runner's, and then what the project held.
import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('outputs/', import.meta.url);

export const OUTPUT_NAMES = readdirSync(FOLDER).map((file) => file.replace(/\.txt$/, ''));

export function outputOf(name: string): string {
  return readFileSync(new URL(`${name}.txt`, FOLDER), 'utf8');
}
