// The disk that ten ended sessions on one repository keep, over that repository's packed size.
//   npx tsx dev/bench/disk.ts [repository]      default: one that it makes, with 2,000 files and 500 commits
// Each session makes 20 edits and plans its branch, and each is run as by a new start of the service.
import { execFileSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { appendFileSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { configSchema } from '../../protocol/api/config.ts';
import { megabytesIn } from '../../workspace/git/system/limits.ts';
import { createWorkspaces } from '../../workspace/workspaces.ts';
import { idleSandbox } from './idle-sandbox.ts';

const [SESSIONS, EDITS, FILES, COMMITS] = [10, 20, 2000, 500];
const { signal } = new AbortController();

/** What the user does before each session. */
const HABITS: Record<string, (repo: string) => void> = {
  'the same commit': () => {},
  'a new commit each': (repo) => commitEdit(repo),
  'a branch each, which is then dropped': (repo) => {
    git(repo, ['reset', '--quiet', '--hard', 'origin/HEAD']);
    commitEdit(repo);
  },
};

const folder = mkdtempSync(join(tmpdir(), 'hubo-disk-'));
try {
  const origin = process.argv[2] ? resolve(process.argv[2]) : makeRepository(join(folder, 'origin'));
  const table: Record<string, Record<string, number>> = {};
  for (const [number, [name, habit]] of Object.entries(HABITS).entries()) {
    const [repo, home] = [join(folder, `repo-${number}`), join(folder, `home-${number}`)];
    git(folder, ['clone', '--quiet', '--no-local', '--single-branch', origin, repo]);
    for (let session = 0; session < SESSIONS; session++) {
      habit(repo);
      await runSession(home, `session-${session}`, repo);
    }
    git(repo, ['gc', '--quiet']);
    const [packed, kept] = [await megabytesIn(join(repo, '.git/objects')), await megabytesIn(home)];
    const round = (value: number): number => Number(value.toFixed(2));
    table[name] = { 'packed, MB': round(packed), 'kept, MB': round(kept), ratio: round(kept / packed) };
  }
  console.table(table);
} finally {
  execFileSync('rm', ['-rf', folder]);
}

async function runSession(home: string, id: string, repo: string): Promise<void> {
  const workspaces = createWorkspaces({ home, sandbox: idleSandbox, limits: configSchema.parse({}).limits });
  const baseline = await workspaces.begin(id, { repo }, signal);
  const workspace = workspaces.open(id, baseline);
  const author = workspace.checkout('author');
  await author.prepare({ tree: baseline.tree, keep: 'ignored', setup: [], signal });
  const files = filesIn(repo);
  for (let count = 0; count < EDITS; count++) {
    editOne(author.sandboxPaths.root, files);
    await author.snapshot();
  }
  await workspace.planBranch(await author.snapshot(), 'Edit some files');
  await workspaces.retire(id, baseline);
}

function commitEdit(repo: string): void {
  editOne(repo, filesIn(repo));
  git(repo, ['commit', '--quiet', '--all', '--message=Edit a file']);
}

function editOne(root: string, files: string[]): void {
  appendFileSync(join(root, files[randomInt(files.length)] ?? ''), `${randomBytes(40).toString('hex')}\n`);
}

function filesIn(repo: string): string[] {
  return git(repo, ['ls-files', '-z', '--stage']).match(/(?<=(?:^|\0)100\d{3} \w+ 0\t)[^\0]+/g) ?? [];
}

function makeRepository(repo: string): string {
  const texts = Array.from({ length: FILES }, () => randomBytes(5000).toString('hex'));
  const change = (file: number): string => {
    texts[file] += `\n${randomBytes(100).toString('hex')}`;
    return `M 644 inline src/part-${file % 50}/file-${file}.ts\ndata <<END\n${texts[file]}\nEND\n`;
  };
  const commits = Array.from({ length: COMMITS }, (_, at) => {
    const files = at ? [randomInt(FILES), randomInt(FILES)] : [...texts.keys()];
    return `commit refs/heads/main\ncommitter A <a@example.test> ${1e9 + at} +0000\ndata 0\n${files.map(change).join('')}`;
  });
  git(folder, ['init', '--quiet', '--bare', '--initial-branch=main', repo]);
  git(repo, ['fast-import', '--quiet'], commits.join(''));
  git(repo, ['repack', '-adfq']);
  return repo;
}

function git(cwd: string, args: string[], input = ''): string {
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.test'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, input, encoding: 'utf8', maxBuffer: Infinity });
}
