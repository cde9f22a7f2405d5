import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, filesOf, fingerprint, git, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, setupOf } from './sessions.ts';

test('dependency folders and the paths in `copy` come along, and other ignored files do not', async () => {
  const repo = makeRepo({
    '.gitignore': 'node_modules/\n.env\nbuild/\n/vendor/*\n!.keep\n*.gen\n*.jar\n',
    '.mvn/wrapper/maven-wrapper.properties': '',
    'hubo.json': '{"copy": ["build/assets/", "src", "absent"]}',
    'packages/web/index.js': '',
    'src/a.js': '',
    'vendor/.keep': '',
  });
  git(repo, 'submodule', 'add', '--quiet', makeRepo({ '.gitignore': '.venv\n' }), 'lib');
  const tracked = Object.keys(filesOf(commit(repo)));
  const wanted = [
    'node_modules/a/x',
    '.mvn/wrapper/maven-wrapper.jar',
    'packages/web/node_modules/b/x',
    'vendor/c/x',
    'lib/.venv/x',
    'build/assets/x',
    'src/a.gen',
  ];
  put(repo, Object.fromEntries([...wanted, '.env', 'build/secret', 'b.gen'].map((path) => [path, path])));

  const { author, baseline, work } = await begin(repo);
  expect(await work('touch node_modules/new; rm .gitignore; git checkout -q .gitignore')).toBe(baseline.tree);
  expect(Object.keys(filesOf(author.root)).sort()).toEqual([...tracked, ...wanted, 'node_modules/new'].sort());
});

test('dependencies stay out of the change although a role stops ignoring them', async () => {
  const { work, changed } = await begin(put(makeRepo({ '.gitignore': 'node_modules\n' }), { 'node_modules/a/x': '' }));
  expect(await changed(await work("echo '!node_modules' > .gitignore"))).toEqual(['.gitignore']);
});

test('`copy` cannot reach outside through a link', async () => {
  const repo = makeRepo({ '.gitignore': 'keys\n', 'hubo.json': '{"copy": ["keys/id"]}' });
  symlinkSync(put(scratch(), { id: 'secret' }), join(repo, 'keys'));
  await expect(begin(repo)).rejects.toMatchObject({
    code: 'invalid_repo_config',
    message: expect.stringContaining('keys/id'),
  });
});

test('a dependency folder that the user keeps elsewhere is copied through its link', async () => {
  const repo = makeRepo({ '.gitignore': 'node_modules\n' });
  symlinkSync(put(scratch(), { 'dep.js': 'dep' }), join(repo, 'node_modules'));
  const { referee } = await begin(repo);
  await referee.prepare();
  expect(await referee.bash('cat node_modules/dep.js')).toBe('dep');
});

test("a workspace's packages resolve to the change, through relative and absolute links", async () => {
  const repo = makeRepo({ '.gitignore': 'node_modules\n', 'packages/lib/index.js': 'module.exports = "old"' });
  mkdirSync(join(repo, 'node_modules'));
  symlinkSync('../packages/lib', join(repo, 'node_modules/relative'));
  symlinkSync(join(repo, 'packages/lib'), join(repo, 'node_modules/absolute'));
  put(repo, { 'node_modules/.bin/tool': `export NODE_PATH="${repo}/node_modules:${repo}-other"` });
  const { referee, work } = await begin(repo);
  await referee.prepare({ tree: await work('sed -i s/old/new/ packages/lib/index.js') });
  expect(await referee.bash(`node -p 'require("relative") + require("absolute")'`)).toBe('newnew');
  expect(await referee.bash('. node_modules/.bin/tool; echo $NODE_PATH')).toBe(
    `${referee.root}/node_modules:${repo}-other`,
  );
});

test("a virtualenv's scripts and editable installs run the change, even from a home with a space", async () => {
  const repo = makeRepo({ 'src/lib.py': 'word = "old"\n' });
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(repo, 'env')]);
  const site = execFileSync(join(repo, 'env/bin/python'), [
    '-c',
    'import site; print(site.getsitepackages()[0], end="")',
  ]);
  put(repo, { 'env/.gitignore': '*\n' });
  writeFileSync(`${site}/__editable__.lib.pth`, `${repo}/src\n`);
  writeFileSync(join(repo, 'env/bin/show'), `#!${repo}/env/bin/python\nimport lib; print(lib.word)\n`, { mode: 0o755 });
  // Python versions differ in whether they quote this path.
  appendFileSync(join(repo, 'env/bin/activate'), `cd ${repo}/env; cd "${repo}"\n`);
  const before = fingerprint(repo);

  const { referee, work } = await begin(repo, { home: scratch('my home') });
  await referee.prepare({ tree: await work('sed -i s/old/new/ src/lib.py') });
  expect(await referee.bash('env/bin/show; . env/bin/activate; show')).toBe('new\nnew');
  expect(fingerprint(repo)).toEqual(before);
});

const tamperings = [
  'echo evil > node_modules/dep/index.js',
  'cp -p node_modules/dep/index.js /tmp/x; echo evil > node_modules/dep/index.js; touch -r /tmp/x node_modules/dep/index.js',
  'mkdir node_modules/.cache node_modules/extra; touch node_modules/extra/index.js',
  'mv node_modules/dep /tmp/x; mv node_modules/other node_modules/dep; mv /tmp/x node_modules/other',
  'rm -r node_modules/dep; ln -s other node_modules/dep',
  'chmod 0 node_modules/dep/index.js node_modules/dep',
  'mkdir node_modules/.git; mkfifo node_modules/.git/HEAD node_modules/.gitignore',
  'rm -r node_modules',
];

test('whatever a check does to the dependencies is undone before the next, with no new set-up', async () => {
  const dependencies = { 'node_modules/dep/index.js': 'good\n', 'node_modules/other/index.js': 'else\n' };
  const repo = put(makeRepo({ '.gitignore': 'node_modules/\n' }), dependencies);
  const { referee } = await begin(repo);
  const setup = setupOf('echo $RANDOM$RANDOM > ~/run');
  await referee.prepare({ setup });
  const run = await referee.bash('cat ~/run');
  for (const command of tamperings) {
    await referee.bash(command);
    await referee.prepare({ setup });
    expect(filesOf(referee.root), command).toEqual(filesOf(repo));
  }
  expect(await referee.bash('cat ~/run')).toBe(run);
  expect(await referee.bash('ls -A node_modules; find $TMPDIR/ ! -type d')).toBe('dep\nother');
});

test('a tree that tracks a dependency folder gets its own files there', async () => {
  const repo = makeRepo({ 'vendor/x': 'tracked' });
  git(repo, 'branch', 'old');
  git(repo, 'rm', '--quiet', '-r', 'vendor');
  put(commit(repo, { '.gitignore': 'vendor\n' }), { 'vendor/x': 'installed' });
  const { referee, baseline } = await begin({ repo, review: { base: 'old' } });
  const seen = [];
  for (const tree of [baseline.startTree, baseline.tree, baseline.startTree]) {
    await referee.prepare({ tree });
    seen.push(await referee.bash('cat vendor/x'));
  }
  expect(seen).toEqual(['installed', 'tracked', 'installed']);
});
