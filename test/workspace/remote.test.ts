import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { commit, git, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, sharedHome, textOf } from './sessions.ts';

const TOKEN = 'tok3n-of-the-test';
const keys = scratch();
const request =
  'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
execFileSync('openssl', request.split(' '), { cwd: keys, stdio: 'ignore' });

// A private git host: git's own server behind a password, serving every repository at its path on disk.
const tls = { key: readFileSync(join(keys, 'key')), cert: readFileSync(join(keys, 'cert')) };
const server = createServer(tls, async (incoming, response) => {
  const input = await buffer(incoming);
  if (incoming.headers.authorization !== `Basic ${btoa(`user:${TOKEN}`)}`) {
    return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
  }
  const [path, query = ''] = incoming.url.split('?');
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: '/',
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: incoming.headers['git-protocol'],
    REMOTE_USER: 'user',
    REQUEST_METHOD: incoming.method,
    CONTENT_TYPE: incoming.headers['content-type'],
    PATH_INFO: path,
    QUERY_STRING: query,
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input });
  const head = stdout.toString('latin1', 0, stdout.indexOf('\r\n\r\n'));
  const headers = Object.fromEntries(head.split('\r\n').map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(headers.Status ?? '200', 10), headers).end(stdout.subarray(head.length + 4));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => server.close());
const urlOf = (repo, credentials = '') => `https://${credentials}127.0.0.1:${server.address().port}${repo}`;

let settings = '';
beforeEach(() => {
  settings = put(scratch(), { config: '' });
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(settings, 'config'));
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  vi.stubEnv('GIT_SSL_CAINFO', join(keys, 'cert'));
  vi.stubEnv('no_proxy', '127.0.0.1');
});
afterEach(() => vi.unstubAllEnvs());

function keepCredentials(saved: string) {
  put(settings, { config: `[credential]\nhelper = store --file ${settings}/saved\n`, saved });
}

const holdsToken = (folder) => spawnSync('grep', ['-r', TOKEN, folder]).status === 0;

test("a private URL is read and pushed to with the operator's credentials, which reach no file of the session", async () => {
  keepCredentials(`${urlOf('', `user:${TOKEN}@`)}\n`);
  const repo = put(makeRepo(), { 'a.txt': 'uncommitted\n' });
  const session = await begin(urlOf(repo));
  const tree = await session.work('echo two >> a.txt');
  const { branch } = await session.deliver(tree);
  expect(git(repo, 'cat-file', 'blob', `${branch}:a.txt`)).toBe('one\ntwo');
  expect(await session.apply(tree)).toEqual({ conflict: { kind: 'no_working_tree' } });
  expect(holdsToken(join(sharedHome, 'workspaces', session.id))).toBe(false);
});

test("a token in the URL is kept nowhere, not even by the operator's helper", async () => {
  keepCredentials('');
  const session = await begin(urlOf(makeRepo(), `user:${TOKEN}@`));
  const { branch, limitations } = await session.deliver(await session.work('echo two > a.txt'));
  expect(branch).toBeNull();
  expect(JSON.stringify([session.baseline, limitations])).not.toContain(TOKEN);
  expect([join(sharedHome, 'workspaces', session.id), settings].map(holdsToken)).toEqual([false, false]);
});

test('a clone that fails says why, with no token and no prompt', async () => {
  const asker = join(settings, 'ask');
  writeFileSync(asker, `#!/bin/sh\ntouch ${settings}/asked\n`, { mode: 0o755 });
  put(settings, { config: `[core]\naskPass = ${asker}\n` });
  for (const name of ['GIT_ASKPASS', 'SSH_ASKPASS']) vi.stubEnv(name, asker);
  const repo = makeRepo();
  const urls = [
    urlOf(repo),
    urlOf(repo, `${TOKEN}@`),
    urlOf(repo, `other:${TOKEN}@`),
    urlOf(`${repo}/missing`, `user:${TOKEN}@`),
    `${urlOf(repo)}?key=${TOKEN}`,
  ];
  for (const url of [...urls, `file://${repo}/missing`, `ext::${asker}`]) {
    const error = await begin(url).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'clone_failed', message: expect.stringContaining('could not be cloned') });
    expect(error.stack).not.toContain(TOKEN);
  }
  expect(existsSync(join(settings, 'asked'))).toBe(false);
});

/** An ssh that runs the server's command on this machine, and then whatever is given. */
function standInForSsh(then = '') {
  writeFileSync(join(settings, 'ssh'), `#!/bin/sh\nfor last; do :; done\nsh -c "$last"\n${then}`, { mode: 0o755 });
  vi.stubEnv('GIT_SSH_COMMAND', join(settings, 'ssh'));
  vi.stubEnv('GIT_SSH_VARIANT', 'simple');
}

test('a clone is stopped once it is past the limit', async () => {
  standInForSsh('sleep 600');
  const url = `git@example.test:${makeRepo({ 'big.bin': randomBytes(2_000_000) })}`;
  await expect(begin(url, { limits: { repositoryMegabytes: 1 } })).rejects.toMatchObject({ code: 'too_large' });
});

test("an ssh URL goes through the operator's ssh", async () => {
  standInForSsh();
  const { baseline, text } = await begin(`git@example.test:${makeRepo()}`);
  expect(await text(baseline.tree, 'a.txt')).toBe('one\n');
});

test('a branch, a tag, a commit and a pull request of a URL can each be the start', async () => {
  const repo = makeRepo({ 'a.txt': 'tag' });
  git(repo, 'tag', 'v1');
  git(commit(repo, { 'a.txt': 'branch' }), 'branch', 'side');
  git(commit(repo, { 'a.txt': 'pull' }), 'update-ref', 'refs/pull/7/head', 'HEAD');
  git(repo, 'reset', '--quiet', '--hard', 'v1');
  const starts = {
    v1: 'tag',
    side: 'branch',
    'refs/pull/7/head': 'pull',
    [git(repo, 'rev-parse', 'refs/pull/7/head')]: 'pull',
  };
  for (const [ref, expected] of Object.entries(starts)) {
    const { baseline, text } = await begin({ repo: urlOf(repo, `user:${TOKEN}@`), ref });
    expect(await text(baseline.tree, 'a.txt')).toBe(expected);
  }
  await expect(begin({ repo: `file://${repo}`, ref: 'refs/pull/8/head' })).rejects.toMatchObject({
    code: 'ref_not_found',
  });
  await expect(begin({ repo: `file://${repo}`, ref: 'nowhere' })).rejects.toMatchObject({ code: 'ref_not_found' });
});

test("a URL's submodules are fetched where the operator allows, and never from the service's disk", async () => {
  const repo = makeRepo();
  const [relative, local] = [makeRepo(), makeRepo()];
  git(repo, 'submodule', 'add', '--quiet', `../${relative.split('/').at(-1)}`, 'relative');
  git(repo, 'submodule', 'add', '--quiet', local, 'local');
  const url = urlOf(commit(repo), `user:${TOKEN}@`);
  const filesWith = async (mayUse) => {
    const { workspace, baseline } = await begin(url, { mayUse });
    expect(textOf(baseline.limitations)).toContain('local');
    return workspace.files(baseline.tree, ['relative', 'local']);
  };
  expect(await filesWith(undefined)).toEqual(['relative/a.txt']);
  expect(await filesWith(async (asked) => asked.startsWith(urlOf(repo)))).toEqual([]);
  expect(await filesWith(async (asked) => asked === urlOf(relative))).toEqual(['relative/a.txt']);
});
