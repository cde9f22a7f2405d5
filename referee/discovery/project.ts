import { posix } from 'node:path';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { quote } from '../../sandbox/quote.ts';

export interface Commands {
  setup: string[];
  checks: string[];
}

/** The manifests of one folder. Paths are relative to that folder. */
export interface Folder {
  /** From the repository's root, which is ''. */
  path: string;
  /** The text of one of the files that the ecosystems list, or undefined if the folder lacks it. */
  read(name: string): string | undefined;
  /** Whether the user has this dependency folder or build output, which git usually ignores. */
  hasInstalled(name: string): boolean;
}

export interface Project extends Folder {
  /** This folder and those above it, the nearest first. */
  upwards: Folder[];
  /** The files at or below these paths, with their paths from this folder. It costs a git process. */
  list(paths: string[]): Promise<string[]>;
  /** The texts of any other files. It costs git processes. */
  readMore(paths: string[]): Promise<string[]>;
}

export interface Ecosystem {
  /** The files that `commandsOf` may `read`. Those of all ecosystems are read together. */
  files: string[];
  /** Null if the folder is not a project of this ecosystem, or has no tests. */
  commandsOf(project: Project): Commands | null | Promise<Commands | null>;
}

/** A folder and those above it, the nearest first and the root last. */
export function foldersUpwards(folder: string): string[] {
  return ['', ...(folder ? foldersAbove(`${folder}/`) : [])].reverse();
}

export function has(folder: Folder, ...names: string[]): boolean {
  return names.some((name) => folder.read(name) !== undefined);
}

/** Commands start at the repository's root. */
export function inFolder({ path }: Folder, command: string): string {
  return path ? `cd ${shellWord(path.replace(/^-/, './-'))} && ${command}` : command;
}

export function pathBetween(from: Folder, to: Folder): string {
  return posix.relative(`/${from.path}`, `/${to.path}`);
}

export function shellWord(text: string): string {
  return /^[\w@+=:,./-]+$/.test(text) ? text : quote(text);
}

/** The value at these keys of a parsed manifest, which may have any shape. */
export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

/** A manifest that cannot be parsed says nothing. The project's own tools report the mistake better. */
export function parsed(text: string | undefined, parse: (text: string) => unknown): unknown {
  try {
    return text === undefined ? undefined : parse(text);
  } catch {
    return undefined;
  }
}
