// The build caches that are safe to keep, and where they lie. Build output itself is never kept: its tools, such as
// Maven or a `tsc` that emits, go by file times, and leave behind the output of a source file that is gone.

import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { RawPath } from '../../protocol/repository/git.ts';
import { onDisk } from '../git/paths.ts';
import { MEGABYTE, statsBelow } from '../git/system/disk.ts';

export interface Cache {
  /** `sources` are packages that a tool has unpacked. They and `go` lie in the home, the others in the checkout. */
  kind: 'go' | 'sources' | 'cargo' | 'typescript';
  path: RawPath;
}

/** Cargo knows a file by its path and time, so its cache fits another checkout only if that has the same path. */
export const HAS_FIXED_PATHS = process.platform === 'linux';

const GO_CACHE = process.platform === 'darwin' ? 'Library/Caches/go-build' : '.cache/go-build';
const GO_MODULES = 'go/pkg/mod';
const MAX_BUILD_INFO_BYTES = 50 * MEGABYTE;

export function isInHome({ kind }: Cache): boolean {
  return kind === 'go' || kind === 'sources';
}

/** Each can be made again with no network, so it does not matter that set-up has added to it. */
export function cachesInHome(home: string): Cache[] {
  const isFolder = (path: RawPath) => statsBelow(home)(path)?.isDirectory();
  const hosts = isFolder(GO_MODULES) ? namesIn(home, GO_MODULES).filter((name) => name.includes('.')) : [];
  const unpacked = [...hosts.map((host) => `${GO_MODULES}/${host}`), '.cargo/registry/src', '.cargo/git/checkouts'];
  const all: Cache[] = [
    { kind: 'go', path: GO_CACHE },
    ...unpacked.map((path) => ({ kind: 'sources', path }) as const),
  ];
  return all.filter(({ path }) => isFolder(path));
}

function namesIn(root: string, folder: RawPath): RawPath[] {
  try {
    return readdirSync(onDisk(root, folder), 'latin1');
  } catch {
    return [];
  }
}

/** `sources` are the files of the checkout's tree. */
export function cachesInCheckout(root: string, sources: RawPath[], buildInfos: RawPath[]): Cache[] {
  const stat = statsBelow(root);
  const targets = HAS_FIXED_PATHS ? cargoManifests(sources).map((path) => posix.join(path, '../target')) : [];
  return [
    ...targets.filter((path) => stat(`${path}/.rustc_info.json`)).map((path) => ({ kind: 'cargo', path }) as const),
    ...buildInfos
      .filter((path) => (stat(path)?.size ?? Infinity) < MAX_BUILD_INFO_BYTES && hasEmittedNothing(onDisk(root, path)))
      .map((path) => ({ kind: 'typescript', path }) as const),
  ];
}

/** `tsc` trusts this file about what it has emitted, and would not emit that again in a checkout that lacks it. */
function hasEmittedNothing(buildInfo: Buffer): boolean {
  const text = readFileSync(buildInfo, 'utf8');
  return /"affectedFilesPendingEmit":\[[^\]]/.test(text) && !text.includes('"latestChangedDtsFile"');
}

function cargoManifests(sources: RawPath[]): RawPath[] {
  return sources.filter((path) => /(^|\/)Cargo\.toml$/.test(path));
}

export function cargoPackages(root: string, sources: RawPath[]): string[] {
  const stat = statsBelow(root);
  return cargoManifests(sources)
    .filter((path) => stat(path)?.isFile())
    .flatMap((path) => [...readFileSync(onDisk(root, path), 'utf8').matchAll(/\bname\s*=\s*["']([\w-]+)["']/g)])
    .map(([, name = '']) => name);
}

const CARGO_WORK = /^(?:[^/]+\/){1,2}(?:(?:\.fingerprint|build|deps|incremental)\/|examples\/[^/]+-[0-9a-f]{16}\b)/;

/** Cargo links the finished programs into place on each build. One that was kept could be run without a build. */
export function isKept({ kind }: Cache, path: RawPath): boolean {
  return kind !== 'cargo' || CARGO_WORK.test(path) || path === '.rustc_info.json' || path === 'CACHEDIR.TAG';
}

/** How a checkout's files differ from those that the caches were built from. */
export interface Drift {
  edited: RawPath[];
  addedOrRemoved: RawPath[];
}

/** Go does not notice a change to C code that lies outside the package which uses it. */
const C_CODE = /\.(?:[ch](?:c|h|pp|xx)?|inc|mm?|a|so|o)$/;

export function fits(cache: Cache, { edited, addedOrRemoved }: Drift): boolean {
  const changed = [...edited, ...addedOrRemoved];
  if (cache.kind === 'go') return !changed.some((path) => C_CODE.test(path));
  // With other ignore rules, the cache could become a part of the change.
  return isInHome(cache) || !changed.some((path) => /(^|\/)\.gitignore$/.test(path));
}

/** Cargo sees every edit of a Rust file, but may miss a file that a build script or a macro reads, or one that is gone. */
export function cargoSeesAll({ edited, addedOrRemoved }: Drift): boolean {
  return (
    !addedOrRemoved.length && edited.every((path) => path.endsWith('.rs') && !/(^|\/)build[^/]*(\.rs|\/)/.test(path))
  );
}

/** Whether it is Cargo's record of having built one of these packages, or the output of such a package's build script. */
export function isRecordOf(packages: Set<string>, path: RawPath): boolean {
  return packages.has(/(?:^|\/)(?:\.fingerprint|build)\/([^/]+)-[0-9a-f]{16}(?:\/|$)/.exec(path)?.[1] ?? '');
}
