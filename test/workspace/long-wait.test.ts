import { randomBytes } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { megabytesIn } from '../../workspace/git/system/limits.ts';
import { makeRepo, put } from '../support/repo.ts';
import { begin, resume, setupOf, sharedHome } from './sessions.ts';

const project = () =>
  put(makeRepo({ 'a.txt': 'one\n', '.gitignore': 'node_modules\nout\n*.log\n' }), {
    'node_modules/big/data': randomBytes(2 * 1024 * 1024),
    'node_modules/patched/index.js': 'theirs\n',
    'node_modules/moved/index.js': 'moved\n',
  });

/** The same session after a long wait and a restart. */
async function afterWait({ id, baseline, workspaces }) {
  await workspaces.giveBackCheckouts(id, baseline);
  expect(workspaces.hasCheckouts(id)).toBe(false);
  expect(await megabytesIn(join(sharedHome, 'workspaces', id))).toBeLessThan(1);
  return resume(id, baseline);
}

test('a long wait gives back what can be made again, and the worker finds all else as it left it', async () => {
  const setup = setupOf('head -c 2000000 /dev/urandom > ~/download; mkdir node_modules/set-up');
  let session = await begin(project());
  await Promise.all([session.author.prepare({ setup }), session.referee.prepare({ setup })]);
  await session.author.install(setup, 'mkdir -p tools/node_modules && echo tool > tools/node_modules/t', {
    scratch: true,
  });
  await session.author.bash(`echo stashed > a.txt && git stash -q && echo two > a.txt && echo new > new.txt
    mkdir out && echo built > out/b && echo notes > notes.log && echo scratch > $TMPDIR/s && echo home > ~/h
    cd node_modules && echo mine > patched/index.js && mv moved renamed && mkdir added && echo added > added/index.js`);
  const tree = await session.author.snapshot();
  const look = `git stash show -p | tail -1; git status --short; wc -c < ~/download
    cat a.txt out/b notes.log $TMPDIR/s ~/h tools/node_modules/t node_modules/{patched,renamed,added}/index.js
    cksum node_modules/big/data; test -d node_modules/set-up`;
  const before = await session.author.bash(look);

  for (let wait = 0; wait < 2; wait++) {
    session = await afterWait(session);
    await session.author.prepare({ tree, setup });
    expect([await session.author.bash(look), await session.author.snapshot()]).toEqual([before, tree]);
    await session.author.bash('touch node_modules/{added,renamed}/more');
  }
  await session.referee.prepare({ tree, setup });
  expect(await session.referee.bash('cat node_modules/patched/index.js')).toBe('theirs');
});

test('a set-up that the wait has changed runs on top of what the worker had, also after one that failed', async () => {
  const first = await begin(project());
  const tree = await first.work('echo old > out; echo notes > notes.log');
  const { author } = await afterWait(first);
  await expect(author.prepare({ tree, setup: setupOf('false') })).rejects.toThrow('failed');
  await author.prepare({ tree, setup: setupOf('echo new > out') });
  expect(await author.bash('cat out notes.log')).toBe('new\nnotes');
});

test('nothing is lost if a crash leaves a part of it set aside', async () => {
  const { id, baseline, workspaces, author, work } = await begin(project());
  const tree = await work('echo two > a.txt; echo first > a.log; echo second > b.log');
  const folder = dirname(author.root);
  cpSync(folder, `${folder}.copy`, { recursive: true });
  await workspaces.giveBackCheckouts(id, baseline);
  cpSync(`${folder}.copy`, folder, { recursive: true });
  rmSync(join(folder, 'work/a.log'));

  const resumed = resume(id, baseline).author;
  await resumed.prepare({ tree });
  expect(await resumed.bash('cat a.txt a.log b.log')).toBe('two\nfirst\nsecond');
});

test('a clock that jumps during the wait, as after the sleep of a virtual machine, loses nothing', async () => {
  const first = await begin(project());
  const tree = await first.work('echo notes > notes.log');
  const { now } = Date;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 3_600_000);
  onTestFinished(() => clock.mockRestore());
  const { author } = await afterWait(process.platform === 'linux' ? resume(first.id, first.baseline) : first);
  await author.prepare({ tree });
  expect(await author.bash('cat notes.log')).toBe('notes');
});

const REINSTALL = 'rm -rf node_modules; mkdir node_modules; head -c 2000000 /dev/urandom > node_modules/data';

test('what a repeated set-up or a recorded install has made is given back too', async () => {
  const session = await begin(project());
  const setup = setupOf(REINSTALL);
  await session.author.prepare({ setup });
  await session.author.bash('echo mine > ~/h');
  await session.author.install(setup);
  await session.author.install(setup, REINSTALL);
  const { author } = await afterWait(session);
  await author.prepare({ setup: [...setup, { command: REINSTALL, byWorker: true }] });
  expect(await author.bash('cat ~/h; ls node_modules')).toBe('mine\ndata');
});

test("a set-up that fails only after the wait blocks the session, and the worker's changes wait for it to pass", async () => {
  const repo = project();
  const setup = setupOf(`test ! -e node_modules/offline || exit; ${REINSTALL}`);
  const first = await begin(repo);
  await first.author.prepare({ setup });
  await first.author.bash('echo mine > node_modules/patch');
  const { author } = await afterWait(first);
  put(repo, { 'node_modules/offline': '' });
  await expect(author.prepare({ setup })).rejects.toMatchObject({ block: { kind: 'setup_failed' } });
  rmSync(join(repo, 'node_modules/offline'));
  await author.prepare({ setup });
  expect(await author.bash('cat node_modules/patch')).toBe('mine');
});
