import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reviewRequest, runRequest } from '../../../clients/cli/session/request.ts';
import { makeRepo, put, scratch } from '../../support/repo.ts';

const sent = async (request) => JSON.parse(JSON.stringify(await request));
const fileOf = (content) => join(put(scratch(), { file: content }), 'file');

test('a bare run sends only the task and the current folder, so that hubo.json gives the rest', async () => {
  expect(await sent(runRequest('Do it', {}))).toEqual({ mode: 'implement', task: 'Do it', repo: process.cwd() });
});

test('flags become their fields, with "none" for no limit and --no-… for an empty list', async () => {
  const flags = { check: ['a', 'b'], setup: false, usd: 'none', rounds: 3, engine: 'x', challenger: 'y', apply: true };
  expect(await sent(runRequest('Do it', flags))).toMatchObject({
    checks: ['a', 'b'],
    setup: [],
    budget: { usd: null, rounds: 3 },
    engines: { author: 'x', challenger: 'y' },
    deliver: 'apply',
  });
});

test('a follow-up names no repository, and needs no task', async () => {
  expect(await sent(runRequest(undefined, { from: 'ab12' }))).toEqual({ mode: 'implement', from: 'ab12' });
});

test.each(['https://example.test/a.git', 'git@example.test:a/b.git'])('%s stays a URL', async (repo) => {
  expect((await runRequest('Do it', { repo })).repo).toBe(repo);
});

test('a task file with a BOM, CRLF and blank lines at its end reads as a clean one', async () => {
  expect((await runRequest(undefined, { file: fileOf('\ufeffOne\r\nTwo ü\r\n\r\n') })).task).toBe('One\nTwo ü');
});

test('a patch keeps its line ends, and brings no repository unless one is named', async () => {
  const request = await sent(reviewRequest([], { patch: fileOf('-a\r\n+b\r\n') }));
  expect(request).toEqual({ mode: 'review', target: { patch: '-a\r\n+b\r\n' } });
});

test('paths count from the folder of the call, and are sent from the root', async () => {
  const root = makeRepo({ 'src/a.ts': '', 'b.ts': '' });
  const link = join(scratch(), 'link');
  symlinkSync(root, link);
  const { target } = await reviewRequest(['a.ts', '../b.ts', '..', join(link, 'b.ts')], { repo: join(link, 'src') });
  expect(target).toEqual({ paths: ['src/a.ts', 'b.ts', '.', 'b.ts'] });
});

test.each([
  ['no task', () => runRequest(undefined, {}), /Give the task/],
  ['two tasks', () => runRequest('Do it', { file: 'task.md' }), /not both/],
  ['an empty --repo', () => runRequest('Do it', { repo: '' }), /--repo is empty/],
  ['a missing file', () => runRequest(undefined, { file: '/no/such.md' }), /such\.md.*ENOENT/],
  [
    'a file that is not Unicode',
    () => runRequest(undefined, { file: fileOf(Buffer.from('Do the café', 'latin1')) }),
    /as UTF-8/,
  ],
  ['an endless file', () => runRequest(undefined, { file: '/dev/zero' }), /1 MB/],
  ['two targets', () => reviewRequest(['a'], { base: 'main' }), /only one target/],
  ['--head alone', () => reviewRequest([], { head: 'main' }), /needs --base/],
  ['two uses of standard input', () => reviewRequest([], { task: '-', patch: '-' }), /Only one/],
  ['a path outside the repository', () => reviewRequest(['../x'], { repo: makeRepo() }), /outside the repository/],
])('%s is a wrong call that names its cause', async (_, call, cause) => {
  await expect(call()).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(cause) });
});

test('--attach sends each file under its name, and names one that is missing', async () => {
  const attach = [fileOf('spec')];
  expect((await reviewRequest([], { attach })).attachments).toEqual([{ name: 'file', base64: btoa('spec') }]);
  await expect(runRequest('Do it', { attach: ['missing.png'] })).rejects.toThrow('missing.png: there is no such file');
});
