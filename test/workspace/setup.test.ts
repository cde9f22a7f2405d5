import { expect, test } from 'vitest';
import { Blocked } from '../../service/errors.ts';
import { SetupFailed } from '../../workspace/workspace.ts';
import { filesOf, makeRepo } from '../support/repo.ts';
import { begin, resume, setupOf } from './sessions.ts';

const counted = (command = 'true') => setupOf(`echo $RANDOM$RANDOM >> ~/runs; ${command}`);
const runsSeen = new Map();
// A checkout that starts over loses its home, so the runs that were seen there before count too.
async function runsIn(role) {
  const runs = new Set([...(runsSeen.get(role.root) ?? []), ...(await role.bash('cat ~/runs')).split('\n')]);
  runsSeen.set(role.root, runs);
  return runs.size;
}

test('what set-up makes, changes or deletes is in each checkout and in no snapshot', async () => {
  const { author, referee, changed } = await begin(makeRepo({ 'a.txt': 'one\n', 'conf.txt': 'old\n', 'gone.txt': '' }));
  const setup = setupOf(
    'echo new > conf.txt; rm gone.txt',
    'mkdir -p gen node_modules/dep; touch gen/x node_modules/dep/y',
  );
  await author.prepare({ setup });
  await author.bash('echo two > a.txt; touch gen/mine node_modules/.cache');
  const tree = await author.snapshot();
  expect(await changed(tree)).toEqual(['a.txt', 'gen/mine']);

  await referee.prepare({ setup });
  await referee.prepare({ setup, tree });
  expect(filesOf(referee.root)).toEqual({
    'a.txt': '644 two\n',
    'conf.txt': '644 new\n',
    'gen/mine': '644 ',
    'gen/x': '644 ',
    'node_modules/dep/y': '644 ',
  });
});

test("of a file that both changed, the snapshot has the worker's lines only", async () => {
  const { author, referee, text } = await begin(makeRepo({ 'conf.txt': '1\n2\n3\n4\n' }));
  const setup = setupOf('echo local >> conf.txt');
  await author.prepare({ setup });
  await author.bash('sed -i s/1/one/ conf.txt');
  const tree = await author.snapshot();
  expect(await text(tree, 'conf.txt')).toBe('one\n2\n3\n4\n');
  await referee.prepare({ setup });
  for (const role of [author, referee]) {
    await role.prepare({ setup, tree });
    expect(await role.bash('cat conf.txt')).toBe('one\n2\n3\n4\nlocal');
    expect(await role.snapshot()).toBe(tree);
  }
});

test('set-up runs again when it or a manifest has changed, and not otherwise, even after a restart', async () => {
  const first = await begin(makeRepo({ 'a.txt': 'one\n', 'web/package.json': '{}' }));
  const edited = await first.work('echo two > a.txt');
  const upgraded = await first.work('echo "{ }" > web/package.json');
  for (const name of ['author', 'referee']) {
    await first[name].prepare({ setup: counted() });
    const role = resume(first.id, first.baseline)[name];
    const runs = [];
    for (const [tree, setup] of [
      [edited, counted()],
      [upgraded, counted()],
      [upgraded, counted()],
      [upgraded, counted(':')],
    ]) {
      await role.prepare({ tree, setup });
      runs.push(await runsIn(role));
    }
    expect(runs).toEqual([1, 2, 2, 3]);
  }
});

test('failed set-up names its command, adds nothing to the change, and is tried again', async () => {
  const { author, baseline } = await begin(makeRepo());
  const setup = counted('touch half.txt; echo no such package; exit 3');
  const failure = author.prepare({ setup });
  await expect(failure).rejects.toThrow(SetupFailed);
  await expect(failure).rejects.toThrow(/exit 3\):\nno such package/);
  expect(await author.snapshot()).toBe(baseline.tree);
  await expect(author.prepare({ setup })).rejects.toThrow(SetupFailed);
  expect(await runsIn(author)).toBe(2);
});

test('set-up that was cut short starts again from the tree', async () => {
  const first = await begin(makeRepo());
  const setup = setupOf('echo local >> a.txt; [ -e ~/tried ] || { touch ~/tried; sleep 600; }');
  const stop = new AbortController();
  const attempt = expect(first.author.prepare({ setup, signal: stop.signal })).rejects.toThrow('crash');
  await expect.poll(() => filesOf(`${first.author.root}/../home`), { timeout: 30_000 }).toHaveProperty('tried');
  stop.abort(new Error('crash'));
  await attempt;

  const { author } = resume(first.id, first.baseline);
  await author.prepare({ setup });
  expect(await author.bash('cat a.txt')).toBe('one\nlocal');
  expect(await author.snapshot()).toBe(first.baseline.tree);
});

test("the worker's install command changes the snapshot once, and installs in every checkout", async () => {
  const { author, referee, changed } = await begin(makeRepo({ 'deps.txt': '' }));
  const command = 'mkdir -p node_modules/dep; touch node_modules/dep/x deps.lock; echo dep >> deps.txt';
  await author.prepare({ setup: counted() });
  expect(await author.install(counted(), command)).toMatchObject({ exitCode: 0 });
  const tree = await author.snapshot();
  expect(await changed(tree)).toEqual(['deps.lock', 'deps.txt']);

  const setup = [...counted(), { command, byWorker: true }];
  for (const role of [author, referee]) {
    await role.prepare({ tree, setup });
    expect(await role.bash('cat deps.txt; ls node_modules/dep')).toBe('dep\nx');
    expect(await runsIn(role)).toBe(1);
  }
});

test("the worker's install command cannot make a check see other files than the snapshot's", async () => {
  const { referee, work } = await begin(makeRepo());
  const setup = [{ command: 'echo right > a.txt; touch needed.txt', byWorker: true }];
  await referee.prepare({ tree: await work('echo wrong > a.txt'), setup });
  expect(filesOf(referee.root)).toEqual({ 'a.txt': '644 wrong\n' });
});

test("the worker can run the session's set-up again, and a failure is a result", async () => {
  const { author, changed } = await begin(makeRepo());
  const setup = setupOf('cp a.txt made.txt; grep -q -v broken a.txt');
  await author.prepare({ setup });
  await author.bash('echo two > a.txt');
  expect(await author.install(setup)).toMatchObject({ exitCode: 0 });
  expect(await author.bash('cat made.txt; echo broken > a.txt')).toBe('two');
  expect(await author.install(setup)).toMatchObject({ exitCode: 1 });
  expect(await changed(await author.snapshot())).toEqual(['a.txt']);
});

test('what a check adds to what set-up made is removed, and what it damages is restored', async () => {
  const { referee } = await begin(makeRepo({ 'a.txt': 'one\n', '.gitignore': 'built/\n' }));
  const setup = counted('mkdir built; echo good > built/dep; git init -q --separate-git-dir=built/git built/clone');
  await referee.prepare({ setup });
  const clean = filesOf(referee.root);
  await referee.bash('mkdir built/cache; touch built/cache/x built/y');
  await referee.prepare({ setup });
  expect([filesOf(referee.root), await runsIn(referee)]).toEqual([clean, 1]);
  await referee.bash('cp -p built/dep /tmp/dep; echo evil > built/dep; touch -r /tmp/dep built/dep');
  await referee.prepare({ setup });
  expect([filesOf(referee.root), await runsIn(referee)]).toEqual([clean, 2]);
});

test("a session past its disk limit waits, with that limit's name", async () => {
  const { author } = await begin(makeRepo({ '.gitignore': 'big*\n' }), { limits: { sessionDiskMegabytes: 2 } });
  const setup = setupOf('head -c 1500000 /dev/urandom | tee big1 > big2');
  for (const _ of ['first', 'again']) {
    const refused = author.prepare({ setup });
    await expect(refused).rejects.toThrow(Blocked);
    await expect(refused).rejects.toThrow('sessionDiskMegabytes');
  }
});

test("a check finds in its home what set-up made there, and nothing of an earlier snapshot's", async () => {
  const { referee, work } = await begin(makeRepo());
  const setup = counted('mkdir -p ~/cache; echo good > ~/cache/index; cp a.txt ~/cache/$(cat a.txt)');
  await referee.prepare({ setup });
  await referee.bash('touch ~/cache/installed; echo spoilt > ~/cache/index');
  await referee.prepare({ setup, keep: 'built' });
  expect(await referee.bash('ls ~/cache; chmod 0 ~')).toBe('index\ninstalled\none');

  await referee.prepare({ setup });
  expect([await referee.bash('ls ~/cache; cat ~/cache/index'), await runsIn(referee)]).toEqual(['index\none\ngood', 1]);

  await referee.prepare({ setup, tree: await work('echo two > a.txt; echo {} > package.json') });
  expect(await referee.bash('ls ~/cache')).toBe('index\ntwo');
});

test('a fresh set-up runs once on that very tree, and leaves nothing that was built from other sources', async () => {
  const repo = makeRepo({ '.gitignore': 'dist\n', 'a.js': 'old\n', 'gone.js': '' });
  const { referee, work, baseline } = await begin(repo);
  const setup = counted('mkdir -p dist; cp *.js dist');
  const tree = await work('echo new > a.js; rm gone.js');
  await referee.prepare({ setup });
  await referee.prepare({ setup, tree });
  expect([referee.hasSetupOf(baseline.tree), referee.hasSetupOf(tree), await runsIn(referee)]).toEqual([
    true,
    false,
    1,
  ]);
  for (const _ of ['first', 'again']) {
    await referee.prepare({ setup, tree, freshSetup: true });
    expect(await referee.bash('ls dist; cat dist/a.js')).toBe('a.js\nnew');
    expect([referee.hasSetupOf(tree), await runsIn(referee)]).toEqual([true, 2]);
  }
  await referee.prepare();
  expect(referee.hasSetupOf(tree)).toBe(true);
});

test('an install says whether it changed the tree, and a scratch one does not make set-up run again', async () => {
  const { author } = await begin(makeRepo({ 'deps.txt': '' }));
  await author.prepare({ setup: counted() });
  const scratch = (command: string) => author.install(counted(), command, { scratch: true });
  expect(await scratch('mkdir -p node_modules/pad; touch node_modules/pad/x')).toMatchObject({ changedTree: false });
  expect(await scratch('echo pad > deps.txt')).toMatchObject({ changedTree: true });
  await author.prepare({ setup: counted(), tree: await author.snapshot() });
  expect([await author.bash('ls node_modules'), await runsIn(author)]).toEqual(['pad', 1]);
});

test("what the worker does to the packages or the home never reaches the referee's checkout", async () => {
  const { author, referee } = await begin(makeRepo({ '.gitignore': 'node_modules\n' }));
  const setup = setupOf('mkdir -p node_modules/dep; echo good > node_modules/dep/x');
  await author.prepare({ setup });
  await author.bash(
    'echo bad > node_modules/dep/x; mkdir node_modules/pad ~/pad; touch node_modules/pad/x; : > .gitignore',
  );
  await referee.prepare({ setup, tree: await author.snapshot() });
  expect(await referee.bash('cat node_modules/dep/x; ls node_modules; ls ~ | grep -c pad || true')).toBe(
    'good\ndep\n0',
  );
});
