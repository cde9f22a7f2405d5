// The build caches that are safe to keep, and where they lie. A command can run build output without building, so a
// checkout gets only output that a build of its own files would also make.

import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { RawPath } from '../../protocol/repository/git.ts';
import { onDisk, within } from '../git/paths.ts';
import { MEGABYTE, statsBelow } from '../git/system/disk.ts';
import type { Drift } from './drift.ts';
import { MAVEN_OUTPUT, MAVEN_TEST_OUTPUT, type MavenModule, mavenModules, outdatedOutput } from './maven.ts';
import { currentOutputs, readTscBuild, type TscBuild, tscSeesAll } from './tsc.ts';

export interface Cache {
  /** `sources` are packages that a tool has unpacked. They and `go` lie in the home, the others in the checkout. */
  kind: 'go' | 'sources' | 'cargo' | 'maven' | 'typescript' | 'emitted';
  path: RawPath;
  /** What `tsc` has `emitted`. A `typescript` cache is only a record, of a run that emitted nothing. */
  build?: TscBuild;
}

/** Cargo and Maven know a file by its path and time, so their caches fit another checkout only at the same path. */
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
  const targets = (kind: Cache['kind'], manifest: string, sign: string): Cache[] =>
    filesNamed(manifest, HAS_FIXED_PATHS ? sources : [])
      .map((path) => ({ kind, path: posix.join(path, '../target') }))
      .filter(({ path }) => stat(`${path}/${sign}`));
  const cargo = targets('cargo', 'Cargo.toml', '.rustc_info.json');
  const records = buildInfos.filter((path) => (stat(path)?.size ?? Infinity) < MAX_BUILD_INFO_BYTES);
  const tracked = new Set(sources);
  const all: Cache[] = [
    ...cargo,
    ...targets('maven', 'pom.xml', 'maven-status').filter(({ path }) => !cargo.some((other) => other.path === path)),
    ...records
      .filter((path) => hasEmittedNothing(onDisk(root, path)))
      .map((path) => ({ kind: 'typescript', path }) as const),
    ...records
      .flatMap((path) => readTscBuild(root, path, tracked) ?? [])
      .map((build) => ({ kind: 'emitted', path: build.outDir, build }) as const),
  ];
  // Each cache is put in place as a whole, so none may lie in another.
  const overlap = (one: Cache, other: Cache) => within([one.path])(other.path) || within([other.path])(one.path);
  return all.filter((cache) => !cache.build || !all.some((other) => other !== cache && overlap(cache, other)));
}

/** `tsc` trusts this file about what it has emitted, and would not emit that again in a checkout that lacks it. */
function hasEmittedNothing(buildInfo: Buffer): boolean {
  const text = readFileSync(buildInfo, 'utf8');
  return /"affectedFilesPendingEmit":\[[^\]]/.test(text) && !text.includes('"latestChangedDtsFile"');
}

function filesNamed(name: string, paths: RawPath[]): RawPath[] {
  return paths.filter((path) => posix.basename(path) === name);
}

/** What the manifests say that decides which part of a cache fits a change. */
export interface Layout {
  cargoPackages: string[];
  mavenModules: MavenModule[];
}

export function layoutOf(root: string, sources: RawPath[]): Layout {
  const stat = statsBelow(root);
  const read = (name: string): [RawPath, string][] =>
    filesNamed(name, sources)
      .filter((path) => stat(path)?.isFile())
      .map((path) => [path, readFileSync(onDisk(root, path), 'utf8')]);
  return {
    cargoPackages: read('Cargo.toml')
      .flatMap(([, text]) => [...text.matchAll(/\bname\s*=\s*["']([\w-]+)["']/g)])
      .map(([, name = '']) => name),
    mavenModules: mavenModules(new Map(read('pom.xml'))),
  };
}

const CARGO_WORK = /^(?:[^/]+\/){1,2}(?:(?:\.fingerprint|build|deps|incremental)\/|examples\/[^/]+-[0-9a-f]{16}\b)/;

/** Cargo links the finished programs into place on each build. One that was kept could be run without a build. */
export function keptOf({ kind, build }: Cache): (path: RawPath) => boolean {
  if (build) return isIn(currentOutputs(build));
  if (kind === 'maven') return (path) => MAVEN_OUTPUT.test(path);
  return (path) => kind !== 'cargo' || CARGO_WORK.test(path) || path === '.rustc_info.json' || path === 'CACHEDIR.TAG';
}

function isIn(paths: Set<RawPath>): (path: RawPath) => boolean {
  return (path) => paths.has(path);
}

/** Go does not notice a change to C code that lies outside the package which uses it. */
const C_CODE = /\.(?:[ch](?:c|h|pp|xx)?|inc|mm?|a|so|o)$/;

/** The part of a cache that a checkout may have. */
interface Fit {
  has(path: RawPath): boolean;
  /** Whether its tool must find the unchanged files older than the cache. */
  goesByTimes: boolean;
}

/** Gives null for a cache of which no part fits. */
export function fitting(layout: Layout & { caches: Cache[] }, drift: Drift): (cache: Cache) => Fit | null {
  const addedOrRemoved = [...drift.added, ...drift.removed];
  const changed = [...drift.edited, ...addedOrRemoved];
  const changesC = changed.some((path) => C_CODE.test(path));
  const changesIgnoreRules = filesNamed('.gitignore', changed).length > 0;
  const doubted = new Set(cargoSeesAll(drift) ? [] : layout.cargoPackages);
  // Prose gets into a build only as a resource, which Maven copies again when it was edited.
  const isCode = (path: RawPath): boolean => !path.endsWith('.md') || /(^|\/)src\//.test(path);
  const outdated = outdatedOutput(layout.mavenModules, [...drift.edited.filter(isCode), ...addedOrRemoved]);
  const builds = layout.caches.flatMap(({ build }) => build ?? []);
  const buildsFit = tscSeesAll(builds, drift);
  return (cache) => {
    if (cache.kind === 'go' && changesC) return null;
    // With other ignore rules, the cache could become a part of the change.
    if (!isInHome(cache) && changesIgnoreRules) return null;
    if (cache.build)
      return buildsFit ? { has: isIn(currentOutputs(cache.build, drift.edited)), goesByTimes: false } : null;
    if (cache.kind === 'cargo') return { has: (path) => !isRecordOf(doubted, path), goesByTimes: !doubted.size };
    if (cache.kind !== 'maven') return { has: () => true, goesByTimes: false };
    const part = outdated.get(posix.dirname(`/${cache.path}`).slice(1));
    return part === 'all' ? null : { has: (path) => !part || !MAVEN_TEST_OUTPUT.test(path), goesByTimes: true };
  };
}

/** Cargo sees every edit of a Rust file, but may miss a file that a build script or a macro reads, or one that is gone. */
function cargoSeesAll({ edited, added, removed }: Drift): boolean {
  return (
    !added.length &&
    !removed.length &&
    edited.every((path) => path.endsWith('.rs') && !/(^|\/)build[^/]*(\.rs|\/)/.test(path))
  );
}

/** Whether it is Cargo's record of having built one of these packages, or the output of such a package's build script. */
function isRecordOf(packages: Set<string>, path: RawPath): boolean {
  return packages.has(/(?:^|\/)(?:\.fingerprint|build)\/([^/]+)-[0-9a-f]{16}(?:\/|$)/.exec(path)?.[1] ?? '');
}
