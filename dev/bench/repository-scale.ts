// How long a session's git work takes, from a small repository to a very large one.
//   npx tsx dev/bench/repository-scale.ts [files…]      default: 20 10000 100000
// Each repository has source files of 2 KB, ten of them edited, and 10 KB of dependencies for each of them.
// The one with 10,000 files also has as many commits with a branch or a tag.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { configSchema } from '../../protocol/api/config.ts';
import type { Preparation, Workspaces } from '../../workspace/workspace.ts';
import { createWorkspaces } from '../../workspace/workspaces.ts';
import { idleSandbox } from './idle-sandbox.ts';

const SOURCE_BYTES = 2048;
const DEPENDENCY_BYTES = 20 * 1024;
const REPEATS = 9;
const MANY_REFS = 10_000;

const { signal } = new AbortController();

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20, 10_000, 100_000];
const table: Record<string, Record<string, number>> = {};
for (const files of sizes) {
  const folder = mkdtempSync(join(tmpdir(), 'hubo-scale-'));
  try {
    const workspaces = createWorkspaces({
      home: join(folder, 'home'),
      sandbox: idleSandbox,
      limits: configSchema.parse({}).limits,
    });
    const figures = await measure(workspaces, makeRepository(join(folder, 'repo'), files));
    for (const [name, value] of Object.entries(figures))
      table[name] = { ...table[name], [`${files} files`]: Math.round(value) };
  } finally {
    execFileSync('rm', ['-rf', folder]);
  }
}
console.table(table);

async function measure(workspaces: Workspaces, repo: string): Promise<Record<string, number>> {
  const figures: Record<string, number> = {};
  const time = async <T>(name: string, work: () => Promise<T>): Promise<T> => {
    const start = performance.now();
    const result = await work();
    figures[`${name}, ms`] = performance.now() - start;
    return result;
  };
  const median = async (name: string, work: (round: number) => Promise<unknown>): Promise<void> => {
    const times = [];
    for (let round = 0; round < REPEATS; round++) {
      await time(name, () => work(round));
      times.push(figures[`${name}, ms`] ?? Number.NaN);
    }
    figures[`${name}, ms`] = times.sort((one, other) => one - other)[Math.floor(REPEATS / 2)] ?? Number.NaN;
  };

  await time('floor: git status', async () => git(repo, '--no-optional-locks', 'status', '--short'));
  const baseline = await time('begin', () => workspaces.begin('first', { repo }, signal));
  await time('begin a second session', () => workspaces.begin('second', { repo }, signal));

  const workspace = workspaces.open('first', baseline);
  const [author, referee] = [workspace.checkout('author'), workspace.checkout('referee')];
  const preparation = (tree: string, keep: Preparation['keep']): Preparation => ({ tree, keep, setup: [], signal });
  await time('a file for an early read', () => workspace.withCopies(baseline.tree, [sourcePath(11)], async () => {}));
  await time('first checkout', () => author.prepare(preparation(baseline.tree, 'ignored')));
  await referee.prepare(preparation(baseline.tree, 'nothing'));

  const trees: string[] = [];
  await median('snapshot after an edit', async () => {
    const edited = sourcePath(12);
    appendFileSync(join(author.sandboxPaths.root, edited), 'edit\n');
    await author.sift({ edited, keeps: () => true, leftoversAmong: async () => [] });
  });
  await median('snapshot after a command that edits', async () => {
    appendFileSync(join(author.sandboxPaths.root, sourcePath(11)), 'edit\n');
    trees.push(await author.snapshot());
  });
  const last = await author.snapshot();
  await median('snapshot with no change', () => author.snapshot());
  await median("prepare the worker's checkout", () => author.prepare(preparation(last, 'ignored')));
  await median('prepare a clean checkout', (round) => referee.prepare(preparation(trees[round] ?? last, 'nothing')));
  await time('branch', async () => {
    const plan = await workspace.planBranch(last, 'Edit a file');
    if (!plan || !(await workspace.makeBranch(plan)).branch) throw new Error('No branch was made.');
  });
  return { ...figures, 'peak memory of the process so far, MB': process.resourceUsage().maxRSS / 1024 };
}

function makeRepository(repo: string, files: number): string {
  const write = (path: string, bytes: number) => {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), randomBytes(bytes / 2).toString('hex'));
  };
  for (let file = 0; file < files; file++) write(sourcePath(file), SOURCE_BYTES);
  for (let file = 0; file < files / 2; file++)
    write(`node_modules/package-${Math.floor(file / 25)}/${file}.js`, DEPENDENCY_BYTES);
  writeFileSync(join(repo, '.gitignore'), 'node_modules/\n');
  git(repo, 'init', '--quiet');
  // This puts the objects in a pack, as they are in a clone.
  git(repo, '-c', 'core.bigFileThreshold=1', 'add', '--all');
  git(
    repo,
    '-c',
    'user.name=Bench',
    '-c',
    'user.email=bench@example.test',
    '-c',
    'gc.auto=0',
    'commit',
    '--quiet',
    '--message=Start',
  );
  if (files === MANY_REFS) addRefs(repo);
  for (let file = 0; file < 10; file++) write(sourcePath(file), SOURCE_BYTES);
  execFileSync('sync');
  return repo;
}

function addRefs(repo: string): void {
  const commits = Array.from({ length: MANY_REFS }, (_, at) =>
    [
      `commit refs/${at % 2 ? 'tags' : 'remotes/origin'}/ref-${at}`,
      `committer A <a@example.test> ${1e9 + at} +0000\ndata 0\nfrom HEAD^0`,
      `M 644 inline note.txt\ndata <<END\n${at}\nEND\n`,
    ].join('\n'),
  );
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo, input: commits.join('') });
  git(repo, 'pack-refs', '--all');
}

function sourcePath(file: number): string {
  return `src/area-${Math.floor(file / 1000)}/part-${Math.floor(file / 20)}/file-${file}.ts`;
}

function git(repo: string, ...args: string[]): void {
  execFileSync('git', args, { cwd: repo, env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' }, stdio: 'ignore' });
}
