// The environments are made by hand in the layout of their tools, so that no Python is needed.
import { createHash } from 'node:crypto';
import { chmodSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { pythonEnvironmentOf } from '../../clients/cli/session/python-environment.ts';
import { makeRepo, put, scratch } from '../support/repo.ts';
import { begin, textOf } from './sessions.ts';

afterEach(() => vi.unstubAllEnvs());

const SITE = 'lib/python3.12/site-packages';
const project = (files = {}) => realpathSync(makeRepo({ 'src/shop.py': 'old\n', ...files }));
const imported = `cat "$(cat $VIRTUAL_ENV/${SITE}/shop.pth)/shop.py"`;

function environment(folder: string, repo: string, mark = 'pyvenv.cfg'): string {
  const pytest = `#!${folder}/bin/python\n`;
  return put(folder, { [mark]: '', 'bin/python': '', 'bin/pytest': pytest, [`${SITE}/shop.pth`]: `${repo}/src\n` });
}

test.each(['pyvenv.cfg', 'conda-meta/history'])('a named environment with %s imports the change', async (mark) => {
  const repo = project();
  const pythonEnvironment = environment(realpathSync(scratch('env')), repo, mark);
  const { referee, work, changed, workspace } = await begin({ repo, pythonEnvironment });
  const tree = await work(`echo new > src/shop.py; echo /spoilt > .venv/${SITE}/shop.pth`);
  await referee.prepare({ tree });
  await referee.prepare({ tree });
  expect([await referee.bash(imported), await changed(tree)]).toEqual(['new', ['src/shop.py']]);
  expect(await referee.bash('cat .venv/bin/pytest')).not.toContain(pythonEnvironment);
  expect(workspace.hasInstalled('.venv/pyvenv.cfg')).toBe(true);
});

test("Poetry's environment for the project is found", async () => {
  const repo = project({ 'poetry.lock': '' });
  const cache = realpathSync(scratch('poetry'));
  const hash = createHash('sha256').update(repo).digest('base64url').slice(0, 8);
  environment(join(cache, `virtualenvs/shop-${hash}-py3.12`), repo);
  environment(join(cache, 'virtualenvs/shop-AAAAAAAA-py3.12'), '/another');
  vi.stubEnv('POETRY_CACHE_DIR', cache);
  const { referee, work } = await begin(repo);
  await referee.prepare({ tree: await work('echo new > src/shop.py') });
  expect(await referee.bash(imported)).toBe('new');
});

test('with no environment, `poetry run` fails and says why', async () => {
  const repo = project({ 'poetry.lock': '', 'tools/poetry': '#!/bin/sh\n[ "$1" != env ] || [ -e installed ]\n' });
  chmodSync(join(repo, 'tools/poetry'), 0o755);
  const { referee } = await begin(repo);
  await referee.prepare();
  const run = 'PATH=~/.guards:$PWD/tools:$PATH poetry run pytest';
  expect(await referee.bash('command -v poetry')).toContain('.guards');
  await expect(referee.bash(run)).rejects.toThrow('no Poetry environment');
  expect(await referee.bash(`touch installed; ${run} && echo ran`)).toBe('ran');
});

test('a named folder that is no environment, or is not allowed, is not copied, and the user is told', async () => {
  const repo = project();
  for (const pythonEnvironment of [scratch('plain'), environment(scratch('forbidden'), repo)]) {
    const mayUse = async (path: string) => !path.includes('forbidden');
    const { baseline } = await begin({ repo, pythonEnvironment }, { mayUse });
    expect(baseline.origin.python.environments).toEqual([]);
    expect(textOf(baseline.limitations)).toContain(pythonEnvironment);
  }
});

test("the command line passes the active environment, but not conda's base", () => {
  expect(pythonEnvironmentOf(undefined, { VIRTUAL_ENV: '/v', CONDA_PREFIX: '/c' })).toBe('/v');
  expect(pythonEnvironmentOf(undefined, { CONDA_PREFIX: '/c', CONDA_DEFAULT_ENV: 'shop' })).toBe('/c');
  expect(pythonEnvironmentOf(undefined, { CONDA_PREFIX: '/c', CONDA_DEFAULT_ENV: 'base' })).toBeUndefined();
  expect(pythonEnvironmentOf(false, { VIRTUAL_ENV: '/v' })).toBeUndefined();
});
