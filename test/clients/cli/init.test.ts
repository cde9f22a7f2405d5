import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readEnvironment } from '../../../service/settings/environment.ts';
import { fingerprint, makeRepo, scratch } from '../../support/repo.ts';
import { atTerminal, hubo } from './hubo.ts';

const home = scratch('home');
const env = { PATH: process.env.PATH, HOME: process.env.HOME, HUBO_HOME: home, HUBO_TOOLS: readEnvironment().tools };
const init = (cwd: string, ...args: string[]) =>
  hubo(['init', ...args], { cwd, env: { ...env, SHOP_TOKEN: 'correct-horse' } });
const configOf = (folder: string) => JSON.parse(readFileSync(join(folder, 'hubo.json'), 'utf8'));
const project = (body = '') => ({
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'a.test.js': `require('node:test')('a', () => { ${body} });\n`,
});

test('it writes the commands that it has seen work, and leaves nothing else behind', async () => {
  mkdirSync(join(home, 'workspaces/init-99999999'), { recursive: true });
  const repo = makeRepo(project());
  const { exitCode, stderr } = await init(repo, '--yes');
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('npm test (1 passed)')]);
  expect(configOf(repo)).toEqual({ checks: ['npm test'] });
  expect(readdirSync(join(home, 'workspaces')).filter((name) => name.startsWith('init-'))).toEqual([]);
  expect((await init(repo)).stdout).toContain('works as it is');
});

test('a lock file that is out of date does not stop it, and is left as it is', async () => {
  const repo = makeRepo({
    ...project("require('local')"),
    'package.json': '{ "scripts": { "test": "node --test" }, "dependencies": { "local": "file:local" } }',
    'package-lock.json': '{ "lockfileVersion": 3, "packages": { "": {} } }',
    '.npmrc': 'offline=true\naudit=false\n',
    'local/package.json': '{ "name": "local", "version": "1.0.0" }',
    'local/index.js': '',
  });
  const { exitCode, stderr } = await init(repo, '--yes');
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('The lock file is out of date')]);
  expect(configOf(repo)).toEqual({ setup: ['npm install'], checks: ['npm test'] });
  expect(readFileSync(join(repo, 'package-lock.json'), 'utf8')).not.toContain('local');
});

test.each<[string, Record<string, string>, string[], RegExp]>([
  [
    'a check that fails',
    project("require('left-pad')"),
    [],
    /Cannot find module 'left-pad'.*Likely remedy: `left-pad`/s,
  ],
  ['set-up that fails', project(), ['--setup', 'no-such-tool'], /`no-such-tool` was not found.*--setup/s],
  ['a failure in a pipeline', project(), ['--check', 'false | cat'], /FAIL {2}false \| cat/],
  ['a check that never ends', project(), ['--check', 'sleep 600', '--check-timeout', '1'], /watching for changes/],
  [
    'a service that dies',
    project(),
    ['--service', 'echo full; exit 1', '--ready', 'false'],
    /> full.*Mend the service/s,
  ],
  ['a runner that finds no test', { 'package.json': project()['package.json'] }, [], /No test ran/],
  ['no test command', { 'a.txt': '' }, [], /No test command was found/],
  ['a broken hubo.json', { ...project(), 'hubo.json': '{' }, [], /hubo\.json is not valid JSON/],
])('%s is explained, and nothing is written', async (_, files, args, explanation) => {
  const repo = makeRepo(files);
  const before = fingerprint(repo);
  const { exitCode, stderr } = await init(repo, '--yes', ...args);
  expect([exitCode, stderr]).toEqual([4, expect.stringMatching(explanation)]);
  expect(fingerprint(repo)).toEqual(before);
});

test('it uses and keeps what hubo.json has, and writes no secret', async () => {
  const get = `node -e "fetch('http://127.0.0.1:4100').then(() => process.exit())"`;
  const services = [
    { command: `node -e "require('http').createServer((_, out) => out.end()).listen(4100)"`, ready: get },
  ];
  const existing = { decisions: ['Cents only.'], env: { MODE: 'a' }, services };
  const repo = makeRepo({ 'hubo.json': JSON.stringify(existing, null, '\t') });
  const checks = [`${get} && touch built`, 'test -f built && test "$MODE$SIZE" = a7 && test -n "$SHOP_TOKEN"'];
  const { exitCode, stderr } = await init(
    repo,
    ...checks.flatMap((check) => ['-c', check]),
    '--env',
    'SIZE=7',
    '--env',
    'SHOP_TOKEN',
  );
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('--env SHOP_TOKEN')]);
  expect(configOf(repo)).toEqual({ ...existing, env: { MODE: 'a', SIZE: '7' }, checks });
  expect(readFileSync(join(repo, 'hubo.json'), 'utf8')).toContain('\n\t"checks"');
});

test("in a package it writes that package's own file, with the rules of the one above", async () => {
  const files = Object.entries(project()).map(([path, text]) => [`apps/shop/${path}`, text]);
  const repo = makeRepo({ ...Object.fromEntries(files), 'hubo.json': '{ "protect": ["hubo.json"] }' });
  expect((await init(join(repo, 'apps/shop'))).exitCode).toBe(0);
  expect(configOf(join(repo, 'apps/shop'))).toEqual({ protect: ['hubo.json'], checks: ['cd apps/shop && npm test'] });
  expect(configOf(repo)).toEqual({ protect: ['hubo.json'] });
});

test('it does not write through a link that leads out of the repository', async () => {
  const [repo, outside] = [makeRepo(), join(scratch(), 'other.json')];
  symlinkSync(outside, join(repo, 'hubo.json'));
  expect((await init(repo, '--check', 'true')).exitCode).toBe(4);
  expect(existsSync(outside)).toBe(false);
});

test.each([
  ['a', true],
  ['b', false],
])('at a terminal it asks first, and the answer %s decides', async (answer, isWritten) => {
  const repo = makeRepo();
  const terminal = atTerminal(['init', '--check', 'true'], { env, cwd: repo });
  await terminal.answer('Choose a or b', answer);
  expect([await terminal.exitCode(), existsSync(join(repo, 'hubo.json'))]).toEqual([0, isWritten]);
});

test('Ctrl-C ends the trial, and removes its files', async () => {
  const terminal = atTerminal(['init', '--check', 'sleep 600'], { env, cwd: makeRepo() });
  await terminal.waitFor('Running sleep 600');
  terminal.press('\x03');
  expect(await terminal.exitCode()).toBe(130);
  expect(readdirSync(join(home, 'workspaces')).filter((name) => name.startsWith('init-'))).toEqual([]);
});
