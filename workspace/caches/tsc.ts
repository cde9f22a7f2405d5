// The output of an incremental `tsc`, and its record of that output. `tsc` trusts the record: it never removes an
// output, and never looks whether one is missing. So the two are kept together, and only where both are understood.

import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { z } from 'zod';
import type { RawPath } from '../../protocol/repository/git.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { onDisk } from '../git/paths.ts';
import { statsBelow } from '../git/system/disk.ts';
import type { Drift } from './drift.ts';

export interface TscBuild {
  outDir: RawPath;
  recordPath: RawPath;
  /** One character for each byte, so the paths in it are raw. */
  recordText: string;
  /** `id` is the source's number in the record, and `outputs` are paths from `outDir`. */
  sources: { path: RawPath; id: number; isGlobal: boolean; outputs: RawPath[] }[];
}

const absent = z.never().optional();
const fileInfoSchema = z.looseObject({ version: z.string(), signature: z.union([z.string(), z.boolean()]).optional() });
/** The record of a finished build with no errors, as TypeScript 5.6 to 7 write it. */
const recordSchema = z.looseObject({
  version: z.string().regex(/^[5-7]\./),
  fileNames: z.array(z.string()),
  // A string is short for a CommonJS file whose signature is its version.
  fileInfos: z.array(
    z.union([
      fileInfoSchema,
      z.string().transform((version) => fileInfoSchema.parse({ version, impliedNodeFormat: 1 })),
    ]),
  ),
  root: z.array(z.union([z.number(), z.tuple([z.number(), z.number()])])),
  emitSignatures: z.array(z.union([z.number(), z.tuple([z.number(), z.unknown()])])).optional(),
  options: z.looseObject({
    outDir: z.string(),
    rootDir: z.string().optional(),
    outFile: absent,
    declarationDir: absent,
    assumeChangesOnlyAffectDirectDependencies: absent,
  }),
  affectedFilesPendingEmit: absent,
  changeFileSet: absent,
  checkPending: absent,
  errors: absent,
  semanticDiagnosticsPerFile: absent,
  emitDiagnosticsPerFile: absent,
});
type BuildRecord = z.infer<typeof recordSchema>;

const TYPESCRIPT = /\.[cm]?tsx?$/;
const CODE = /\.([cm]?)[jt]s(x?)$/;
const DECLARATION = /\.d\.[cm]?ts$/;
const BUILD_SCRIPT = /(?:^|\/)(?:build|scripts?|gulpfile)\b|\.config\.[^/]+$/;
const TEST = /(?:^|[/._])(?:tests?|specs?)[/._]/;
const JSX_PRESERVE = 1;
/** Put before a hash in the record, so that it matches nothing. */
const MISMATCH = '!';

/** Null unless each output is known to come from one of the `tracked` files, and from nothing else. */
export function readTscBuild(root: string, recordPath: RawPath, tracked: Set<RawPath>): TscBuild | null {
  const stat = statsBelow(root);
  const read = (path: RawPath) => readFileSync(onDisk(root, path), 'latin1');
  const recordText = read(recordPath);
  const record = parseRecord(recordText);
  if (!record) return null;
  const { options } = record;
  const fromRoot = (path: string) => posix.join(recordPath, '..', path).replace(/\/$/, '');
  const outDir = fromRoot(options.outDir);
  if (/^\.\.?(?:\/|$)/.test(outDir)) return null;

  const files = record.fileNames
    .map((name, at) => ({ path: fromRoot(name), id: at + 1, isGlobal: !!record.fileInfos[at]?.affectsGlobalScope }))
    .filter(({ path }) => !/^\.\.\/|(?:^|\/)node_modules\//.test(path) || !DECLARATION.test(path));
  // Its values are copied into the output of other files.
  if (files.some(({ path }) => stat(path)?.isFile() && /\bconst\s+enum\b/.test(read(path)))) return null;
  const emitted = files.filter(({ path }) => !DECLARATION.test(path));
  // A file that only an import brings in would keep its output after an edit has removed that import.
  const isRoot = (id: number) =>
    record.root.some((ids) => (typeof ids === 'number' ? ids === id : ids[0] <= id && id <= ids[1]));
  if (!emitted[0] || !emitted.every(({ path, id }) => tracked.has(path) && CODE.test(path) && isRoot(id))) return null;

  // With no `rootDir`, it is the folder of tsconfig.json, which the record does not name. Before TypeScript 6 it is the
  // sources' common folder, so one new import can move every output.
  if (options.rootDir === undefined && !options.composite && record.version < '6') return null;
  const rootDirs =
    options.rootDir === undefined ? ['.', ...foldersAbove(emitted[0].path)] : [fromRoot(options.rootDir)];
  // `tsc` writes its record last, so a later write is another program's.
  const recordedAtMs = stat(recordPath)?.ctimeMs ?? 0;
  const isAsEmitted = (output: RawPath) => {
    const stats = output.startsWith('../') ? null : stat(`${outDir}/${output}`);
    return stats?.isFile() && stats.ctimeMs <= recordedAtMs;
  };
  const [sources, ...others] = rootDirs
    .map((top) => emitted.map((file) => ({ ...file, outputs: outputsOf(posix.relative(top, file.path), record) })))
    .filter((all) => all.every(({ outputs }) => outputs.every(isAsEmitted)));
  return sources && !others.length ? { outDir, recordPath, recordText, sources } : null;
}

function parseRecord(text: string): BuildRecord | null {
  try {
    return recordSchema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

function outputsOf(source: RawPath, { options }: BuildRecord): RawPath[] {
  const code = source.replace(CODE, options.jsx === JSX_PRESERVE ? '.$1js$2' : '.$1js');
  const types = source.replace(CODE, '.d.$1ts');
  const withMap = (path: RawPath, hasMap: unknown) => (hasMap ? [path, `${path}.map`] : [path]);
  return [
    ...(options.emitDeclarationOnly ? [] : withMap(code, options.sourceMap)),
    ...(options.declaration || options.composite ? withMap(types, options.declarationMap) : []),
  ];
}

/** Whether the change only edits sources and tests or adds some, so that the same commands still build the same files. */
export function tscSeesAll(builds: TscBuild[], { edited, added, removed }: Drift): boolean {
  const sources = new Map(builds.flatMap((build) => build.sources).map((source) => [source.path, source]));
  const stems = new Set([...sources.keys()].map((path) => path.replace(CODE, '')));
  const isProse = (path: RawPath) => path.endsWith('.md');
  const isPlain = (path: RawPath) => TYPESCRIPT.test(path) && !DECLARATION.test(path) && !BUILD_SCRIPT.test(path);
  const isModuleOrTest = (path: RawPath) => (sources.has(path) ? !sources.get(path)?.isGlobal : TEST.test(path));
  return (
    !removed.length &&
    edited.every((path) => isProse(path) || (isPlain(path) && isModuleOrTest(path))) &&
    added.every((path) => isProse(path) || (isPlain(path) && !stems.has(path.replace(CODE, ''))))
  );
}

/** The outputs that a checkout may have, with their folders. Those of an edited file are left out. */
export function currentOutputs({ sources }: TscBuild, edited: RawPath[] = []): Set<RawPath> {
  const isEdited = new Set(edited);
  const outputs = sources.flatMap(({ path, outputs }) => (isEdited.has(path) ? [] : outputs));
  return new Set(['', ...outputs, ...outputs.flatMap(foldersAbove)]);
}

/** The record that goes with `currentOutputs`. It has `tsc` emit an edited file again, even if the edit is undone. */
export function recordAfter({ recordText, sources }: TscBuild, { edited, added }: Drift): Buffer {
  const record = recordSchema.parse(JSON.parse(recordText));
  const isEdited = new Set(edited);
  const editedIds = new Set(sources.filter(({ path }) => isEdited.has(path)).map(({ id }) => id));
  const hasChange = [...edited, ...added].some((path) => TYPESCRIPT.test(path));
  for (const [at, info] of record.fileInfos.entries()) {
    const { version, signature = version } = info;
    // When an edit changes a file's types, `tsc` emits its importers again but stops at one whose own types read the
    // same, such as an `export *`. With no matching signatures it goes on. An earlier session's mark is taken off.
    const mark = hasChange && !editedIds.has(at + 1) ? MISMATCH : '';
    if (typeof signature === 'string') info.signature = mark + signature.replace(MISMATCH, '');
    if (editedIds.has(at + 1)) info.version = MISMATCH + version;
  }
  // In a composite project, a `.d.ts` that would read the same is not written again, unless its bare id is here.
  const others = record.emitSignatures?.filter((entry) => !editedIds.has(typeof entry === 'number' ? entry : entry[0]));
  if (record.options.composite) record.emitSignatures = [...(others ?? []), ...editedIds];
  return Buffer.from(JSON.stringify(record), 'latin1');
}
