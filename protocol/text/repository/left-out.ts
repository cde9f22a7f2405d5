// What the worker is told about new files that are no part of its change.
import { pathListText } from './paths.ts';

const MAX_NAMED = 10;

const namesOf = (paths: string[]): string => pathListText({ first: paths.slice(0, MAX_NAMED), count: paths.length });

export function leftoversNote(paths: string[]): string {
  return `[Left out of the change as by-products, and deleted when your turn ends: ${namesOf(paths)}. To keep a file or folder, run \`git add\` with its path.]`;
}

export function ignoredSourcesNote(paths: string[]): string {
  return `[Git ignores these, so they are no part of the change and the checks will not have them: ${namesOf(paths)}. To keep them, move them or change .gitignore.]`;
}
