import { readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit } from '../../../agent/tools/edit.ts';
import { glob } from '../../../agent/tools/glob.ts';
import { grep } from '../../../agent/tools/grep.ts';
import { read } from '../../../agent/tools/read.ts';
import { write } from '../../../agent/tools/write.ts';
import { ToolError } from '../../../service/errors.ts';
import { emptyRepo, filesOf, put, scratch } from '../../support/repo.ts';
import { checkout } from './support.ts';

const FIELDS = { content: 'new', oldText: 'canary', newText: 'new', pattern: 'canary' };

function withNeighbour() {
  const parent = put(scratch(), { 'repo/a.txt': 'canary\n', 'repo-old/canary': 'canary\n' });
  const made = checkout({}, emptyRepo(join(parent, 'repo')));
  const neighbour = join(parent, 'repo-old');
  const links = { out: neighbour, file: join(neighbour, 'canary'), dangling: join(neighbour, 'new') };
  for (const [name, target] of Object.entries({ ...links, loop: 'loop', inner: 'a.txt', git: '.git' })) {
    symlinkSync(target, join(made.root, name));
  }
  return { ...made, neighbour };
}

test.each(Object.entries({ read, edit, write, grep, glob }))('%s keeps to the checkout', async (_, tool) => {
  const { use, neighbour } = withNeighbour();
  const before = filesOf(neighbour);
  const escapes = [
    '../repo-old/canary',
    join(neighbour, 'canary'),
    'out/canary',
    'out/deep/new',
    'file',
    'dangling/new',
  ];
  for (const path of [...escapes, 'dangling', 'loop', 'a.txt/below', 'a\0b', 'x'.repeat(300)]) {
    await expect(use(tool, { ...FIELDS, path }), path).rejects.toBeInstanceOf(ToolError);
  }
  expect(filesOf(neighbour)).toEqual(before);
});

test('a search follows no link', async () => {
  const { use } = withNeighbour();
  expect((await use(grep, { pattern: 'canary' })).text).toBe('a.txt\n1:canary');
  expect((await use(glob, { pattern: '**/canary' })).text).toContain('No files');
});

test.each(['.git/config', '.GIT/hooks/x', 'sub/.git', 'git/config', '.', 'new/'])('%s is not written', async (path) => {
  await expect(withNeighbour().use(write, { path, content: '' })).rejects.toBeInstanceOf(ToolError);
});

test('an absolute path and a link inside the checkout name the real file', async () => {
  const { root, use } = withNeighbour();
  expect((await use(write, { path: join(root, 'inner'), content: 'new' })).path).toBe('a.txt');
  expect([readlinkSync(join(root, 'inner')), readFileSync(join(root, 'a.txt'), 'utf8')]).toEqual(['a.txt', 'new']);
});

test('the temporary folder can be read and searched, and is no file of the checkout', async () => {
  const { temp, use } = checkout();
  const path = join(put(temp, { 'output.log': 'saved\n' }), 'output.log');
  const { text, path: name } = await use(read, { path });
  expect([text, name]).toEqual(['1\tsaved', undefined]);
  expect((await use(grep, { pattern: 'saved', path })).text).toBe(`${path}\n1:saved`);
  await expect(use(write, { path, content: '' })).rejects.toThrow('outside');
});
