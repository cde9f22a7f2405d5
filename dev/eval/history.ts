// A case's commits, which hold its answer. They are kept in a temporary store that no role and no test can reach.
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { discover } from '../../referee/discovery/discover.ts';
import type { Commands } from '../../referee/discovery/project.ts';
import type { Case } from './cases.ts';

/** Enough for a role to see the project's conventions in `git log`. */
const DEPTH = '--depth=20';
const SETTINGS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.autocrlf=false'];
/** It shares no pattern with the cross-check, which is a part of what is measured. */
const TEST_PATH =
  /(?:^|\/)(?:tests?|__tests__|testdata)\/|(?:^|\/)(?:test_[^/]*\.py|conftest\.py|tests?\.(?:rs|js))$|_test\.(?:go|py)$|\.(?:test|spec)\.[cm]?[jt]sx?$/;

/** `clones` is a pattern for local copies of the repositories, with `{owner}` and `{name}` in it. */
export async function withHistory<T>(
  one: Case,
  clones: string | undefined,
  use: (history: History) => Promise<T>,
): Promise<T> {
  const [owner = '', name = ''] = one.repo.split('/').slice(-2);
  const source = clones?.replaceAll('{owner}', owner).replaceAll('{name}', name) ?? one.repo;
  const from = one.mode === 'implement' ? one.from : undefined;
  const store = await mkdtemp(join(tmpdir(), 'hubo-eval-'));
  try {
    await git(store, ['init', '--quiet', '--bare']);
    await git(process.cwd(), [
      '--git-dir',
      store,
      'fetch',
      '--quiet',
      '--no-tags',
      DEPTH,
      '--',
      source,
      one.commit,
      ...(from ? [from] : []),
    ]);
    const before = await git(store, ['rev-parse', from ?? `${one.commit}^`]);
    return await use(new History(one, store, before));
  } finally {
    await rm(store, { recursive: true, force: true });
  }
}

export class History {
  /** The last commit that the roles may see. */
  readonly start: string;

  constructor(
    private readonly one: Case,
    private readonly store: string,
    /** The commit that the real change was made on. */
    readonly before: string,
  ) {
    this.start = one.mode === 'implement' ? before : one.commit;
  }

  /** Makes a repository that ends at `start`, and does not say where it came from. */
  async makeRepository(folder: string): Promise<void> {
    await mkdir(folder, { recursive: true });
    await git(folder, ['init', '--quiet']);
    await git(folder, ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', DEPTH, this.store, this.start]);
    await git(folder, ['reset', '--quiet', '--hard', this.start]);
  }

  /** The case's own, or else those that Hubo finds for any project. */
  async commands(): Promise<Commands> {
    const paths = (await this.entries(this.start)).map(({ path }) => path);
    const read = async (path: string): Promise<Buffer | null> =>
      paths.includes(path) ? Buffer.from(await git(this.store, ['show', `${this.start}:${path}`])) : null;
    const found = await discover(
      {
        files: async (_, folders) =>
          paths.filter((path) => folders.some((folder) => folder === '.' || `${path}/`.startsWith(`${folder}/`))),
        readFiles: (_, wanted) => Promise.all(wanted.map(read)),
        hasInstalled: () => false,
      },
      this.start,
    );
    const { setup = found.setup, checks = found.checks } = this.one;
    if (!checks.length) throw new Error(`Hubo finds no test command for ${this.one.id}. Give it \`checks\`.`);
    return { setup, checks };
  }

  /** The code of `tree`, with exactly the tests of the real change. A role's own tests neither help nor hinder. */
  async withRealTests(tree: string): Promise<string> {
    const code = (await this.entries(tree)).filter(({ path }) => !TEST_PATH.test(path));
    const tests = (await this.entries(this.one.commit)).filter(({ path }) => TEST_PATH.test(path));
    await git(this.store, ['read-tree', '--empty']);
    const lines = [...code, ...tests].map(({ line }) => `${line}\0`);
    await git(this.store, ['update-index', '-z', '--index-info'], lines.join(''));
    return git(this.store, ['write-tree']);
  }

  async withDiff(diff: Uint8Array): Promise<string> {
    await git(this.store, ['read-tree', this.start]);
    if (diff.length) await git(this.store, ['apply', '--cached', '--whitespace=nowarn'], diff);
    return git(this.store, ['write-tree']);
  }

  async withFiles(tree: string, files: Record<string, string>): Promise<string> {
    await git(this.store, ['read-tree', tree]);
    for (const [path, text] of Object.entries(files)) {
      const blob = await git(this.store, ['hash-object', '-w', '--stdin'], text);
      await git(this.store, ['update-index', '--add', '--cacheinfo', '100644', blob, path]);
    }
    return git(this.store, ['write-tree']);
  }

  /** Takes the files in `folder` from one tree to another. Git writes through no link, and reads no setting there. */
  async move(folder: string, from: string, to: string): Promise<void> {
    const outside = ['--git-dir', this.store, '--work-tree', folder];
    await git(folder, [...outside, 'read-tree', from]);
    await git(folder, [...outside, 'update-index', '-q', '--refresh']);
    await git(folder, [...outside, 'read-tree', '--reset', '-u', to]);
  }

  private async entries(tree: string): Promise<{ path: string; line: string }[]> {
    const lines = (await git(this.store, ['ls-tree', '-r', '-z', tree])).split('\0').filter(Boolean);
    return lines.map((line) => ({ path: line.slice(line.indexOf('\t') + 1), line }));
  }
}

async function git(cwd: string, args: string[], input?: string | Uint8Array): Promise<string> {
  return (await execa('git', [...SETTINGS, ...args], { cwd, input, env: { GIT_TERMINAL_PROMPT: '0' } })).stdout;
}
