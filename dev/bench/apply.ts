// How long it takes to deliver and apply a change to many files, beside `git apply` of the same diff.
//   npx tsx dev/bench/apply.ts [files]      default: 5000
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configSchema } from '../../protocol/api/config.ts';
import { commit, git, gitBytes, initRepo, put } from '../../test/support/git.ts';
import { createWorkspaces } from '../../workspace/workspaces.ts';
import { idleSandbox } from './idle-sandbox.ts';

const REPEATS = 3;
const count = Number(process.argv[2] ?? 5000);
const { signal } = new AbortController();

const filesWith = (word: string): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`src/${n % 100}/${n}.txt`, `${word} ${n}\n${'a line\n'.repeat(200)}`]),
  );

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hubo-apply-')));
try {
  const repo = join(folder, 'repo');
  mkdirSync(repo);
  commit(initRepo(repo), filesWith('old'));
  const workspaces = createWorkspaces({
    home: join(folder, 'home'),
    sandbox: idleSandbox,
    limits: configSchema.parse({}).limits,
  });
  const baseline = await workspaces.begin('bench', { repo }, signal);
  const workspace = workspaces.open('bench', baseline);
  const author = workspace.checkout('author');
  await author.prepare({ tree: baseline.tree, keep: 'ignored', setup: [], signal });
  put(author.sandboxPaths.root, filesWith('new'));
  const tree = await author.snapshot();
  const diff = await workspace.diff(baseline.tree, tree);

  const rows = [];
  for (let round = 0; round < REPEATS; round++) {
    const floor = await time(() => gitBytes(repo, ['apply'], diff));
    git(repo, 'checkout', '--', '.');
    const branch = await time(async () => {
      const plan = await workspace.planBranch(tree, `Round ${round}`);
      if (!plan || !(await workspace.makeBranch(plan)).branch) throw new Error('No branch was made.');
    });
    const apply = await time(async () => {
      const plan = await workspace.planApply(tree);
      if ('conflict' in plan || (await workspace.apply(plan))) throw new Error('The change was not applied.');
    });
    git(repo, 'checkout', '--', '.');
    git(repo, 'branch', '-D', 'hubo/bench');
    rows.push({
      'git apply, ms': floor,
      'branch, ms': branch,
      'apply, ms': apply,
      ratio: ((branch + apply) / floor).toFixed(1),
    });
  }
  console.table(rows);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
