import { readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Outage, ToolError } from '../../service/errors.ts';
import { commit, filesOf, fingerprint, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, resume, setupOf } from './sessions.ts';

test('a snapshot is the tree that git would make of the checkout', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'gone.txt': 'x\n', 'run.sh': 'true\n', '.gitignore': '*.log\n' });
  const session = await begin(repo);
  const tree = await session.work(
    'echo two > a.txt; rm gone.txt; chmod +x run.sh; ln -s a.txt link; mkdir d; touch d/new x.log',
  );
  expect(await session.changed(tree)).toEqual(['a.txt', 'd/new', 'gone.txt', 'link', 'run.sh']);
  expect(await session.author.bash('git add -A; git write-tree')).toBe(tree);
});

test('edits of one size in quick succession are each seen', async () => {
  const { author, text } = await begin(makeRepo({ 'a.txt': '0' }));
  await author.prepare();
  for (let edit = 1; edit < 10; edit++) {
    writeFileSync(join(author.root, 'a.txt'), String(edit));
    expect(await text(await author.snapshot(), 'a.txt')).toBe(String(edit));
  }
});

test('an edit in the same second as the last snapshot is seen in a later second, also after a restart', async () => {
  const session = await begin(makeRepo({ 'a.txt': 'one', 'gone.txt': '' }));
  const nextSecond = () => sleep(1020 - (Date.now() % 1000));
  await nextSecond();
  await session.author.prepare();
  rmSync(join(put(session.author.root, { 'a.txt': 'two' }), 'gone.txt'));
  await nextSecond();
  expect(await session.changed(await resume(session.id, session.baseline).author.snapshot())).toEqual([
    'a.txt',
    'gone.txt',
  ]);
});

test("a checkout's git diff shows the change since the baseline, with its new files", async () => {
  const session = await begin(put(makeRepo(), { 'mine.txt': 'uncommitted\n' }));
  const tree = await session.work('echo two > a.txt; echo new > new.txt');
  await session.referee.prepare({ tree });
  for (const role of [session.author, session.referee]) {
    expect(await role.bash('git diff --name-status')).toBe('M\ta.txt\nA\tnew.txt');
  }
});

test('attributes change no byte on the way in or out', async () => {
  const session = await begin(makeRepo({ '.gitattributes': '* text eol=crlf ident\n', 'a.txt': 'one $Id$\n' }));
  const tree = await session.work("printf 'x\\r\\ny\\n' > b.txt");
  await session.referee.prepare({ tree });
  expect(filesOf(session.referee.root)).toMatchObject({ 'a.txt': '644 one $Id$\n', 'b.txt': '644 x\r\ny\n' });
});

test('names with spaces, globs, line breaks and bytes of another encoding survive', async () => {
  const session = await begin(makeRepo());
  const tree = await session.work(`touch -- 'a b' '-x' '[id]*' '"q"' '資料' ':(top)x' $'line\\nbreak' $'caf\\xe9'`);
  await session.referee.prepare({ tree });
  expect(readdirSync(session.referee.root, 'latin1')).toEqual(readdirSync(session.author.root, 'latin1'));
  expect(await session.changed(tree)).toEqual(
    expect.arrayContaining(['a b', '-x', '[id]*', '"q"', '資料', ':(top)x', 'line\nbreak']),
  );
});

test.each([
  ['git stash -u', ['a.txt']],
  ['git reset --hard HEAD~1', ['a.txt', 'mine.txt']],
  ['git clean -fdx; git commit -qam wip', ['a.txt']],
  ['rm -rf .git', ['a.txt']],
])('after `%s` the repository is untouched, and the diff shows what was undone', async (command, changed) => {
  const repo = put(makeRepo({ 'a.txt': 'zero\n' }), { 'a.txt': 'one\n', 'mine.txt': 'mine\n' });
  const before = fingerprint(repo);
  const session = await begin(repo);
  const tree = await session.work(`echo two > a.txt; ${command}; echo three > a.txt`);
  expect(await session.changed(tree)).toEqual(changed);
  await session.author.prepare({ tree });
  expect((await session.author.bash('git diff --name-only')).split('\n')).toEqual(changed);
  expect(fingerprint(repo)).toEqual(before);
});

test("the worker's stash lasts from one command to the next", async () => {
  const { author, work, changed } = await begin(makeRepo());
  await author.prepare({ tree: await work('echo two > a.txt; git stash') });
  await author.bash('git stash pop');
  expect(await changed(await author.snapshot())).toEqual(['a.txt']);
});

test('a stray file leaves the change once it is ignored, and a tracked one stays', async () => {
  const session = await begin(makeRepo({ 'kept.log': 'kept\n' }));
  await session.work('touch stray.log');
  await session.author.bash("echo '*.log' > .gitignore");
  expect(await session.changed(await session.author.snapshot())).toEqual(['.gitignore']);
});

test('a tracked but ignored file can be deleted and brought back', async () => {
  const session = await begin(commit(makeRepo({ 'kept.log': 'kept\n' }), { '.gitignore': '*.log\n' }));
  expect(await session.changed(await session.work('rm kept.log'))).toEqual(['kept.log']);
  await session.author.bash('echo kept > kept.log');
  expect(await session.author.snapshot()).toBe(session.baseline.tree);
});

test('each value of `keep` keeps exactly the files that it names', async () => {
  const { referee } = await begin(makeRepo({ 'a.txt': 'one\n', '.gitignore': '*.log\n' }));
  for (const [keep, survivors] of [
    ['built', ['built.txt', 'x.log']],
    ['ignored', ['x.log']],
    ['nothing', []],
  ]) {
    await referee.prepare();
    await referee.bash('echo spoilt > a.txt; touch built.txt x.log');
    await referee.prepare({ keep });
    expect(Object.keys(filesOf(referee.root))).toEqual(['.gitignore', 'a.txt', ...survivors]);
    expect(readFileSync(join(referee.root, 'a.txt'), 'utf8')).toBe('one\n');
  }
});

test('undoing a command also removes what its own ignore file hid', async () => {
  const { author, baseline } = await begin(makeRepo());
  await author.prepare();
  await author.bash('echo junk > .gitignore; touch junk');
  await author.prepare();
  expect(await author.snapshot()).toBe(baseline.tree);
});

const traps = {
  'git settings that name programs': (outside) =>
    `for key in core.fsmonitor filter.x.clean core.hooksPath; do git config $key 'touch ${outside}/ran'; done; echo '* filter=x' > .gitattributes`,
  'a .git that links outside': (outside) => `rm -rf .git; ln -s ${outside} .git`,
  'an index that links outside': (outside) => `ln -sf ${outside}/b.txt .git/index`,
  'a folder in place of the index': () => 'rm .git/index; mkdir -p .git/index/x',
  'a pipe as HEAD': () => 'rm .git/HEAD; mkfifo .git/HEAD',
  'a tracked folder that links outside': (outside) => `rm -r src; ln -s ${outside} src`,
  'a tracked file that links outside': (outside) => `ln -sf ${outside}/b.txt src/b.txt`,
  'pipes as rule files': () => 'mkfifo .gitignore .gitattributes src/.gitignore src/.gitattributes; touch src/c.txt',
  'a pipe in place of a file': () => 'rm src/b.txt; mkfifo src/b.txt other',
  'a nested repository with a pipe as HEAD': () =>
    'git init -q inner; rm inner/.git/HEAD; mkfifo inner/.git/HEAD; touch inner/x',
  'a repository in place of a file': () => 'rm src/b.txt; git init -q src/b.txt; git init -q src',
  'locked files and folders': () =>
    'mkdir -p d/e; touch d/e/f; echo x > src/b.txt; chmod 0 d/e/f d/e d src/b.txt .git; chmod 500 src .',
  'names that git refuses': () => 'mkdir .GIT; touch .GIT/x git~1; ln -s a.txt .gitmodules',
  'folders deeper than a path can name': () =>
    'name=$(printf %0200d 0); (for n in $(seq 30); do mkdir $name; cd $name; done; touch x)',
};

test.each(Object.entries(traps))('%s cannot stall Hubo or make it act outside', async (_, trap) => {
  const outside = put(scratch(), { 'b.txt': 'outside\n' });
  const repo = makeRepo({ 'a.txt': 'one\n', 'src/b.txt': 'b\n' });
  const session = await begin(repo);
  const tree = await session.work(`echo new > new.txt; ${trap(outside)}`);
  expect(await session.text(tree, 'new.txt')).toBe('new\n');
  expect((await session.workspace.diff(session.baseline.tree, tree)).toString()).not.toContain('+outside');
  await session.author.prepare();
  expect(await session.author.snapshot()).toBe(session.baseline.tree);

  await session.referee.prepare();
  await session.referee.bash(trap(outside));
  await session.referee.prepare();
  expect(await session.referee.bash('find . -path ./.git -prune -o -print | LC_ALL=C sort; git status --short')).toBe(
    '.\n./a.txt\n./src\n./src/b.txt',
  );
  expect(filesOf(session.referee.root)).toEqual(filesOf(repo));

  await session.referee.bash(trap(outside));
  await session.workspaces.remove(session.id);
  expect(filesOf(outside)).toEqual({ 'b.txt': '644 outside\n' });
});

test('the files of a repository that a role makes are plain files, and it keeps its .git', async () => {
  const session = await begin(makeRepo());
  expect(await session.changed(await session.work('git init -q inner; touch inner/x'))).toEqual(['inner/x']);
  expect(await session.author.bash('git -C inner rev-parse --git-dir')).toBe('.git');
});

test('a snapshot is refused, naming a huge new file, until that file is gone', async () => {
  const session = await begin(makeRepo());
  const refused = session.work('echo two > a.txt; truncate -s 2G core');
  await expect(refused).rejects.toThrow(ToolError);
  await expect(refused).rejects.toThrow(/untrackedFileMegabytes.*core/);
  await session.author.bash('rm core');
  expect(await session.changed(await session.author.snapshot())).toEqual(['a.txt']);
});

test('after a crash the last snapshot comes back, whatever locks and half-written files were left', async () => {
  const first = await begin(makeRepo({ 'a.txt': 'one\n', '.gitignore': '*.log\n' }));
  const tree = await first.work('echo two > a.txt; touch build.log');
  await first.author.bash('echo half > a.txt; touch half.txt .git/index.lock');
  put(join(first.author.root, '..'), { 'index.lock': '', '../../store/config': '' });

  const { author } = resume(first.id, first.baseline);
  await author.prepare({ tree });
  expect(await author.snapshot()).toBe(tree);
  expect(await author.bash('git add -A; ls')).toBe('a.txt\nbuild.log');
});

test('a full disk is an outage, after which the work goes on', async () => {
  const { author, baseline } = await begin(makeRepo());
  const full = join(author.root, '../state.json.new');
  symlinkSync('/dev/full', full);
  await expect(author.prepare()).rejects.toThrow(Outage);
  rmSync(full);
  await author.prepare();
  expect(await author.snapshot()).toBe(baseline.tree);
});

test('after a reboot, which may have lost writes, a checkout is rebuilt', async () => {
  const first = await begin(put(makeRepo({ '.gitignore': 'node_modules\n' }), { 'node_modules/dep.js': 'whole' }));
  await first.author.prepare();
  const folder = join(first.author.root, '..');
  const state = JSON.parse(readFileSync(join(folder, 'state.json'), 'utf8'));
  put(folder, {
    'state.json': JSON.stringify({ ...state, bootedAt: 0, bootId: 'earlier' }),
    index: '',
    'work/node_modules/dep.js': '',
  });

  const { author } = resume(first.id, first.baseline);
  await author.prepare();
  expect(await author.bash('cat node_modules/dep.js')).toBe('whole');
});

test('removing the checkouts ends their work, and keeps the diff', async () => {
  const repo = makeRepo();
  const session = await begin(repo);
  const tree = await session.work('echo two > a.txt');
  const warming = expect(session.referee.prepare({ setup: setupOf('sleep 600') })).rejects.toThrow('removed');
  const folder = join(session.author.root, '../../..');
  await session.workspaces.removeCheckouts(session.id);
  await warming;
  expect(readdirSync(folder)).toEqual(['ready', 'store']);

  rmSync(repo, { recursive: true });
  const later = resume(session.id, session.baseline, session.workspaces);
  await later.author.prepare({ tree });
  expect(await later.author.bash('git diff --name-only')).toBe('a.txt');
});
