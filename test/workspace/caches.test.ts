// The caches here are made by hand in the layout of their tools, except what `tsc` emits.
// `dev/bench/warm-builds.ts` uses the real ones.
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SharedCaches } from '../../workspace/caches/shared.ts';
import { existingPlace } from '../../workspace/checkout/confined-paths.ts';
import { makeRepo, put, scratch } from '../support/repo.ts';
import { begin, setupOf } from './sessions.ts';

const onLinux = test.runIf(process.platform === 'linux');
const GO = process.platform === 'darwin' ? '~/Library/Caches/go-build' : '~/.cache/go-build';
const HASH = '0123456789abcdef';
const goProject = () => makeRepo({ 'go.mod': 'module a\n', 'a.go': 'package a\n', 'a.h': '' });
const goBuild = (text: string) => `mkdir -p ${GO}/aa; echo ${text} > ${GO}/aa/entry; touch ${GO}/aa/${text}`;
const goCache = `cd ${GO}/aa 2>/dev/null && echo $(ls) $(cat entry) || echo cold`;
const crate = () =>
  makeRepo({ '.gitignore': 'target\n', 'Cargo.toml': '[package]\nname = "own"\n', 'a.rs': '1\n', 'b.rs': '1\n' });
const cargoBuild = `mkdir -p target/debug/.fingerprint/{own,dep}-${HASH}; cd target; touch .rustc_info.json debug/own debug/.fingerprint/{own,dep}-${HASH}/lib`;

async function warmed(repo: string, build: string, { share = false, setup = [], ...options } = {}) {
  const session = await begin(repo, options);
  await session.author.prepare({ setup });
  await session.referee.prepare({ setup });
  await session.referee.bash(build);
  await session.workspace.keepWarmCaches({ share });
  return session;
}

test("every checkout gets the baseline's caches, and nothing that a role or a check adds comes back", async () => {
  const { author, referee, workspace } = await warmed(goProject(), goBuild('baseline'));
  await workspace.checkout('author').warmUp();
  expect(await author.bash(goCache)).toBe('baseline entry baseline');
  await author.bash(`${goBuild('worker')}; echo // >> a.go`);
  await workspace.checkout('author').warmUp();
  expect(await author.bash(goCache)).toBe('baseline entry worker worker');

  const tree = await author.snapshot();
  for (const damage of [goBuild('check'), `rm -r ${GO}; ln -s /tmp ${GO}`, 'true']) {
    await referee.prepare({ tree });
    expect(await referee.bash(goCache)).toBe('baseline entry baseline');
    expect(await referee.bash(`cat ${GO}/testexpire.txt`)).toMatch(/^\d{19}$/);
    await referee.bash(damage);
  }
});

test("nothing is kept of a run on a role's tree or after its install command", async () => {
  const { referee, workspace, work, baseline } = await begin(goProject());
  const tree = await work('echo // >> a.go');
  const byWorker = [{ command: 'true', byWorker: true }];
  for (const steps of [[{ tree }], [{ tree }, { tree: baseline.tree, keep: 'built' }], [{ setup: byWorker }]]) {
    for (const step of steps) await referee.prepare(step);
    await referee.bash(goBuild('role'));
    await workspace.keepWarmCaches({ share: true });
    await referee.prepare();
    expect(await referee.bash(goCache)).toBe('cold');
  }
});

test('later sessions on the repository start from shared caches only, and not from ones that are too large', async () => {
  const repo = goProject();
  const atStart = async () => {
    const { author } = await begin(repo);
    await author.prepare();
    return author.bash(goCache);
  };
  await warmed(repo, goBuild('private'));
  expect(await atStart()).toBe('cold');
  const first = await warmed(repo, goBuild('shared'), { share: true });
  await first.workspaces.remove(first.id);
  expect(await atStart()).toBe('entry shared shared');
  await warmed(repo, `head -c 2000000 /dev/zero > ${GO}/big`, { share: true, limits: { sessionDiskMegabytes: 10 } });
  expect(await atStart()).toBe('cold');
});

test("Go's cache is not used once C code has changed", async () => {
  const { referee, work } = await warmed(goProject(), goBuild('baseline'));
  await referee.prepare({ tree: await work('echo // >> a.h') });
  expect(await referee.bash(goCache)).toBe('cold');
});

onLinux(
  "just the edited files are newer than Cargo's cache, and other changes drop the project's own records",
  async () => {
    const { author, referee, work, workspace } = await warmed(crate(), cargoBuild);
    const newer = `find *.rs -newer target/debug/.fingerprint/own-${HASH}/lib`;
    const tree = await work('echo 2 > a.rs; touch -d 2001-01-01 a.rs; touch b.rs');
    await workspace.checkout('author').warmUp();
    await referee.prepare({ tree: await work('echo 2 > b.rs') });
    await referee.prepare({ tree });
    expect([await referee.bash(newer), await referee.bash('ls target/debug')]).toEqual(['a.rs', '']);
    expect(await author.bash('pwd; echo ~')).toBe(await referee.bash('pwd; echo ~'));
    const place = await existingPlace(await referee.bash('realpath a.rs'), workspace.checkout('referee').sandboxPaths);
    expect(place.name).toBe('a.rs');

    await referee.prepare({ tree: await work('rm b.rs') });
    expect(await referee.bash('ls target/debug/.fingerprint')).toBe(`dep-${HASH}`);
  },
);

onLinux("what set-up builds in Cargo's folder is never replaced by the baseline's", async () => {
  const setup = setupOf('mkdir -p target/debug/deps; cp a.rs target/debug/deps/built');
  const { referee, work } = await warmed(crate(), cargoBuild, { setup });
  const tree = await work('echo 2 > a.rs');
  for (const _ of ['set up', 'restored']) {
    await referee.prepare({ tree, setup, freshSetup: true });
    expect(await referee.bash('cat target/debug/deps/built')).toBe('2');
  }
});

onLinux("a checkout gets Maven's classes of just the modules that the change cannot affect", async () => {
  const pom = (name: string, uses = '') =>
    `<project><artifactId>${name}</artifactId><dependencies><artifactId>${uses}</artifactId></dependencies></project>`;
  const repo = makeRepo({
    '.gitignore': 'target\n',
    'README.md': '',
    ...{ 'core/pom.xml': pom('core'), 'core/src/main/A.java': '', 'core/src/main/a.txt': '' },
    ...{ 'app/pom.xml': pom('app', 'core'), 'app/src/main/A.java': '', 'app/src/test/T.java': '' },
  });
  const build = `for module in core app; do mkdir -p $module/target/{classes,test-classes,maven-status}
touch $module/target/{classes/A,test-classes/T,built.jar}; done`;
  const { referee, work } = await warmed(repo, build);
  const builtAfter = async (change: string) => {
    await referee.prepare({ tree: await work(change) });
    return referee.bash('echo $(find . -path "*/target/*" -type f | sed s/.target// | sort)');
  };
  const core = './core/classes/A ./core/test-classes/T';
  expect(await builtAfter('echo 1 | tee README.md > app/src/test/T.java')).toBe(`./app/classes/A ${core}`);
  expect(await builtAfter('rm core/src/main/a.txt')).toBe('');
  expect(await builtAfter('echo 1 > app/src/main/A.java')).toBe(core);
  expect(await referee.bash('find */src -type f -newer core/target/classes/A')).toBe('app/src/main/A.java');
  expect(await builtAfter('touch lombok.config')).toBe('');
});

test("TypeScript's record is kept only if it is ignored and has emitted nothing", async () => {
  const repo = makeRepo({ '.gitignore': 'out\n', 'tsconfig.json': '{}' });
  const pending = `echo '{"affectedFilesPendingEmit":[1]}'`;
  const build = `mkdir out; ${pending} | tee seen.tsbuildinfo > out/types.tsbuildinfo; echo {} > out/emit.tsbuildinfo`;
  const { referee } = await warmed(repo, build);
  for (const _ of ['first', 'again']) {
    await referee.prepare();
    expect(await referee.bash('find . -name "*.tsbuildinfo" -size +0; : > out/types.tsbuildinfo')).toBe(
      './out/types.tsbuildinfo',
    );
  }
});

const TSC = 'node node_modules/typescript/bin/tsc';
const emitted = 'echo $(find dist -name "*.js" 2>/dev/null | sort)';
const ALL_EMITTED = 'dist/a.js dist/all.js dist/main.js';
const tsconfig = (options = {}, more = {}) =>
  JSON.stringify({
    compilerOptions: {
      ...{ incremental: true, declaration: true, rootDir: 'src', outDir: 'dist' },
      ...{ module: 'nodenext', lib: ['es5'], types: [], skipLibCheck: true, ...options },
    },
    include: ['src'],
    ...more,
  });

function typescriptProject(files: Record<string, string> = {}) {
  const repo = makeRepo({
    '.gitignore': 'node_modules\ndist\n*.tsbuildinfo\n',
    'tsconfig.json': tsconfig(),
    'src/a.ts': 'export class A {}\n',
    'src/all.ts': "export * from './a';\n",
    'src/main.ts': "export { A } from './all';\n",
    ...files,
  });
  for (const name of ['typescript', '@typescript']) {
    const installed = resolve(import.meta.dirname, '../../node_modules', name);
    if (existsSync(installed))
      cpSync(installed, join(repo, 'node_modules', name), { recursive: true, dereference: true });
  }
  return repo;
}

test.each([
  ['tsc', '', {}],
  ['tsc --build', '--build', { composite: true, sourceMap: true, tsBuildInfoFile: 'dist/info/a.tsbuildinfo' }],
])("%s emits just what an edit bears on, and ends with a full build's output", async (_, flag, options) => {
  const build = `${TSC} ${flag}`;
  const { referee, work } = await warmed(typescriptProject({ 'tsconfig.json': tsconfig(options) }), build);
  const output = 'find dist -type f ! -name "*.tsbuildinfo" | sort | xargs tail -n +1';
  /** Gives the files that were emitted again. */
  const rebuilt = async (first = 'true') => {
    const written = await referee.bash(`${first}; ${build}; echo $(find dist -name "*.js" -mtime -1 | sort)`);
    expect(await referee.bash(output)).toBe(await referee.bash(`rm -rf dist *.tsbuildinfo; ${build}; ${output}`));
    return written;
  };
  const tree = await work('echo // >> src/a.ts');
  for (const first of ['true', 'git checkout -q src/a.ts']) {
    await referee.prepare({ tree });
    expect(await referee.bash(`${emitted} $(find dist -name "a.[dj]*")`)).toBe('dist/all.js dist/main.js');
    expect(await rebuilt(first)).toBe('dist/a.js');
  }
  await referee.prepare({ tree: await work('echo "export const b = 1;" > src/b.ts; touch README.md') });
  expect(await rebuilt()).toBe('dist/b.js');
  await referee.prepare({ tree: await work('echo "export interface A {}" > src/a.ts') });
  expect(await rebuilt()).toBe(ALL_EMITTED);
  await referee.prepare({ tree: await work('echo "export class B {}" > src/a.ts') });
  await expect(referee.bash(build)).rejects.toThrow('main.ts');
});

test("tsc's output reaches neither a later session nor other commands, which might not build", async () => {
  const repo = typescriptProject();
  const { referee, workspace } = await warmed(repo, TSC, { share: true });
  await referee.prepare();
  expect(await referee.bash(emitted)).toBe(ALL_EMITTED);
  workspace.dropEmittedCaches();
  await referee.prepare();
  expect(await referee.bash(emitted)).toBe('');

  const later = await begin(repo);
  await later.referee.prepare();
  expect(await later.referee.bash(emitted)).toBe('');
});

test("a checkout gets none of tsc's output after any other change, or over what set-up has made", async () => {
  const files = { 'src/global.ts': 'export {};\ndeclare global { var g: 1 }\n', 'tools/make.ts': '', 'a.test.ts': '' };
  const { author, referee, work, workspace } = await warmed(typescriptProject(files), `${TSC}; touch dist/bundle.js`);
  const all = 'dist/a.js dist/all.js dist/global.js dist/main.js';
  const given = `${emitted} $(find . -maxdepth 1 -name "*.tsbuildinfo")`;
  await workspace.checkout('author').warmUp();
  expect(await author.bash(emitted)).toBe(all);
  await referee.prepare({ tree: await work('echo // >> a.test.ts; echo worker > dist/a.js') });
  expect(await referee.bash(`${given}; grep -c worker dist/a.js || true`)).toBe(`${all} ./tsconfig.tsbuildinfo\n0`);
  const edits = ['tsconfig.json', 'src/global.ts', 'tools/make.ts', 'build.ts', 'src/a.tsx', 'src/new.d.ts'];
  for (const change of ['rm src/main.ts', ...edits.map((path) => `echo >> ${path}`)]) {
    await referee.prepare({ tree: await work(change) });
    expect(await referee.bash(given), change).toBe('');
  }
  await referee.prepare({ setup: setupOf('mkdir dist; touch dist/own.js') });
  expect(await referee.bash(given)).toBe('dist/own.js');
  await referee.prepare({ setup: setupOf('rm -rf dist') });
  expect(await referee.bash(given)).toBe(`${all} ./tsconfig.tsbuildinfo`);
});

test.each([
  ['is rewritten by another program', {}, `${TSC}; sleep 0.1; echo // >> dist/a.js`],
  ['has a const enum', { 'src/b.ts': 'export const enum B { one }\n' }, TSC],
  ['has a file that only an import brings in', { 'tsconfig.json': tsconfig({}, { include: ['src/main.ts'] }) }, TSC],
  ['has an untracked source', {}, `echo "export {}" > src/made.ts; ${TSC}`],
  ['has errors', { 'src/b.ts': 'export const b: 1 = 2;\n' }, `! ${TSC}`],
  ['has a record that git does not ignore', { '.gitignore': 'node_modules\ndist\n' }, TSC],
])('nothing is kept of a tsc build that %s', async (_, files, build) => {
  const { referee } = await warmed(typescriptProject(files), `${build}; test -f dist/a.js`);
  await referee.prepare();
  expect(await referee.bash(`${emitted} $(find . -maxdepth 1 -name "*.tsbuildinfo")`)).toBe('');
});

test('a project is built again when one that it refers to has changed', async () => {
  const repo = typescriptProject({
    'tsconfig.json': tsconfig({ composite: true }),
    'app/tsconfig.json': tsconfig({ composite: true }, { references: [{ path: '..' }] }),
    'app/src/app.ts': "export { A } from '../../src/all';\n",
  });
  const build = `${TSC} --build app`;
  put(repo, { 'src/main.ts': 'export {};\n' });
  const { referee, work } = await warmed(repo, build);
  await referee.prepare({ tree: await work('echo // >> src/a.ts') });
  expect(await referee.bash(`${build}; find dist app/dist -name "*.js" -mtime -1`)).toBe('dist/a.js');
  await referee.prepare({ tree: await work('echo "export interface A {}" > src/a.ts') });
  expect(await referee.bash(`${build}; grep -c require app/dist/app.js || true`)).toBe('0');
  await referee.prepare({ tree: await work('echo "export class B {}" > src/a.ts') });
  await expect(referee.bash(build)).rejects.toThrow('app.ts');
});

test('shared caches are removed when they are old, or too large in all', async () => {
  const shared = new SharedCaches(scratch('caches'));
  const folder = put(scratch('kept'), { entry: 'x' });
  const has = (repository: string) => shared.take(repository, join(scratch('taken'), 'caches'));
  await shared.put('/older', { folder, bytes: 15e9 });
  // Their names hold the millisecond in which they were made.
  await sleep(2);
  await shared.put('/newer', { folder, bytes: 15e9 });
  await shared.prune();
  expect([await has('/older'), await has('/newer')]).toEqual([false, true]);
  await shared.prune(Date.now() + 15 * 24 * 3600_000);
  expect([await has('/newer'), readdirSync(folder)]).toEqual([false, ['entry']]);
});
