// Gathers the repository's instructions as a session starts, and keeps them in one blob that no tree holds. So the
// ignored ones reach the roles, on any worker, but no snapshot, checkout or branch.
import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import { decodeWritten } from '../../protocol/encoding.ts';
import type { Instructions, Origin } from '../../protocol/repository/baseline.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { treePath } from '../git/files.ts';
import type { GitStore } from '../git/git-store.ts';
import { aboutPaths, toRaw } from '../git/paths.ts';
import { MEGABYTE } from '../git/system/disk.ts';
import { listTree, readBlob, writeBlob } from '../git/trees.ts';
import { importsIn, listedPatterns, patternsOf, placesAmong } from './instruction-formats.ts';
import { type RuleFiles, ruleFilesOf } from './rule-files.ts';

/** Claude Code follows four, and Gemini CLI five. */
const MAX_IMPORT_HOPS = 5;
const MAX_FILES = 2000;
const MAX_CHARACTERS = 8_000_000;
/** An import may name an ignored file only if it is prose, so that `@.env` sends no secret to a model. */
const PROSE = /\.(md|mdc|markdown|txt)$/i;
const NONE: Instructions = { scopes: [], texts: {} };

interface Loaded {
  text: string;
  imports: string[];
}

interface Gathered {
  instructions: Instructions;
  limitations: RepositoryLimitation[];
}

export async function storeInstructions(
  store: GitStore,
  files: RuleFiles,
): Promise<{ blob: string | null; limitations: RepositoryLimitation[] }> {
  const { instructions, limitations } = await gather(files);
  return {
    blob: instructions.scopes.length ? await writeBlob(store, JSON.stringify(instructions)) : null,
    limitations,
  };
}

const recent = new LRUCache<string, Instructions>({
  max: 200,
  maxSize: 32 * MEGABYTE,
  sizeCalculation: ({ texts }) => Object.values(texts).reduce((sum, text) => sum + text.length, 1),
});

export async function loadInstructions(
  store: GitStore,
  { instructions: blob, rulesTree }: Origin,
): Promise<Instructions> {
  if (blob === null) return NONE;
  const key = blob ?? rulesTree;
  const instructions: Instructions =
    recent.get(key) ??
    (blob
      ? JSON.parse((await readBlob(store, blob)).toString())
      : (await gather(ruleFilesOf({ store, tree: rulesTree, files: await listTree(store, rulesTree) }))).instructions);
  recent.set(key, instructions);
  return instructions;
}

async function gather(files: RuleFiles): Promise<Gathered> {
  const places = placesAmong(files.paths);
  const { loaded, limitations } = await loadWithImports(
    files,
    places.map(({ path }) => path),
  );
  const instructions: Instructions = { scopes: [], texts: {} };
  const always = new Set<string>();
  for (const { path, folder } of places) {
    const patterns = patternsOf(path, loaded.get(path)?.text ?? '');
    if (!patterns) continue;
    const reached = new Set([path]);
    for (const one of reached) for (const imported of loaded.get(one)?.imports ?? []) reached.add(imported);
    const paths = [...reached].filter((one) => {
      const text = loaded.get(one)?.text;
      // One file is often a copy of another in its folder, or a link to it, which a role need not pay for twice.
      const copy = `${folder}\0${text}`;
      if (!text || always.has(copy)) return false;
      if (!patterns.length) always.add(copy);
      instructions.texts[one] = text;
      return true;
    });
    if (paths.length) instructions.scopes.push({ folder, patterns, paths });
  }
  return { instructions, limitations };
}

async function loadWithImports(
  files: RuleFiles,
  first: string[],
): Promise<{ loaded: Map<string, Loaded>; limitations: RepositoryLimitation[] }> {
  const loaded = new Map<string, Loaded>();
  const [guessed, leftOut] = [[] as string[], [] as string[]];
  const resolve = resolverOf(files);
  const asked = new Set<string>();
  let characters = 0;
  for (let [hop, paths] = [0, first]; hop <= MAX_IMPORT_HOPS && paths.length; hop++) {
    leftOut.push(...paths.splice(Math.max(MAX_FILES - loaded.size, 0)));
    for (const path of paths) asked.add(path);
    const contents = await files.read(paths, (path) => !hop || PROSE.test(path));
    for (const [at, path] of paths.entries()) {
      const content = contents[at];
      if (!content) continue;
      const decoded = content === 'too_large' || characters > MAX_CHARACTERS ? null : decode(content);
      if (!decoded) leftOut.push(path);
      else {
        if (decoded.isGuess) guessed.push(path);
        characters += decoded.text.length;
        const listed = hop ? undefined : listedPatterns(path, decoded.text);
        loaded.set(path, listed ? listedBy(files, path, listed) : withImports(path, decoded.text, resolve));
      }
    }
    paths = [...new Set(paths.flatMap((path) => loaded.get(path)?.imports ?? []))].filter((path) => !asked.has(path));
  }
  const limitations = [
    ...aboutPaths('instructions_not_utf8', guessed.map(toRaw)),
    ...aboutPaths('instructions_left_out', leftOut.map(toRaw)),
  ];
  return { loaded, limitations };
}

/** A wrong guess garbles a few letters of prose, which is less harm than dropping the rules. Null if it is not text. */
function decode(bytes: Buffer): { text: string; isGuess: boolean } | null {
  const tidy = (text: string): string => text.replace(/\r\n?/g, '\n').trim();
  try {
    return { text: tidy(decodeWritten(bytes)), isGuess: false };
  } catch {
    if (bytes.includes(0)) return null;
    // Without `stream`, Node 20 takes this encoding for Latin-1, and loses quotes, dashes and the euro sign.
    return { text: tidy(new TextDecoder('windows-1252').decode(bytes, { stream: true })), isGuess: true };
  }
}

function withImports(path: string, text: string, resolve: ReturnType<typeof resolverOf>): Loaded {
  return { text, imports: importsIn(text).flatMap((named) => resolve(path, named) ?? []) };
}

function listedBy(files: RuleFiles, path: string, patterns: string[]): Loaded {
  const fromRoot = patterns.flatMap((pattern) => treePath(posix.join(posix.dirname(path), pattern)) ?? []);
  const matches = picomatch(fromRoot, { dot: true, nonegate: true });
  return { text: '', imports: [...new Set([...files.paths.filter((one) => matches(one)), ...fromRoot])] };
}

/** An import counts from the file that holds it. Null if it leads outside the repository. */
function resolverOf({ paths, workTree }: RuleFiles): (importer: string, named: string) => string | null {
  let known: { exact: Set<string>; byLowerCase: Map<string, string> } | undefined;
  return (importer, named) => {
    const absolute = workTree ? posix.relative(workTree, named) : named;
    const path = treePath(posix.isAbsolute(named) ? absolute : posix.join(posix.dirname(importer), named));
    if (!path || named.startsWith('~')) return null;
    known ??= { exact: new Set(paths), byLowerCase: new Map(paths.map((one) => [one.toLowerCase(), one])) };
    return known.exact.has(path) ? path : (known.byLowerCase.get(path.toLowerCase()) ?? path);
  };
}
