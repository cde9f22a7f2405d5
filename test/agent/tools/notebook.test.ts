import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit } from '../../../agent/tools/edit.ts';
import { read } from '../../../agent/tools/read.ts';
import { write } from '../../../agent/tools/write.ts';
import { checkout, notebook } from './support.ts';

const path = 'a.ipynb';
const original = notebook('x = "é"\nplot(x)', 'y = 1\nplot(y)');

async function edited(oldText, newText, more) {
  const { root, use } = checkout({ [path]: original });
  const { text } = await use(edit, { path, oldText, newText, ...more });
  return { text, json: readFileSync(join(root, path), 'utf8') };
}

test('a notebook reads as its cells and the start of their outputs', async () => {
  const { text } = await checkout({ [path]: original }).use(read, { path });
  expect(text).toMatch(/^1\t#%% code cell\n2\tx = "é"\n3\tplot\(x\)\n4\t#out: line 1\n/);
  expect(text).toContain('14\t#out: [21 more lines]\n15\t#%% code cell\n16\ty = 1');
  expect(text).not.toContain('iVBOR');
});

test('a malformed notebook reads as it is', async () => {
  expect((await checkout({ [path]: '{"cells": [' }).use(read, { path })).text).toBe('1\t{"cells": [');
});

test('an edit changes the source of a cell and no other byte', async () => {
  expect(await edited('y = 1\nplot', 'y = "2"\nz = 3\nplot')).toEqual({
    text: 'Edited a.ipynb at line 16.',
    json: notebook('x = "é"\nplot(x)', 'y = "2"\nz = 3\nplot(y)'),
  });
  expect((await edited('plot', 'draw', { replaceAll: true })).json).toBe(original.replaceAll('plot', 'draw'));
  expect((await edited('python3', 'julia')).json).toBe(original.replace('python3', 'julia'));
});

test.each([
  ['plot', 'lines 3, 17'],
  ['#%% code cell\ny = 1', 'within the source of one cell'],
  ['"nbformat": 4', 'no valid notebook'],
])('an edit of %j is refused', async (oldText, cause) => {
  await expect(edited(oldText, 'other')).rejects.toThrow(cause);
});

test('what read shows cannot be written over a notebook', async () => {
  const { use } = checkout({ [path]: original });
  await expect(use(write, { path, content: '#%% code cell\nx = 1\n' })).rejects.toThrow('the file is JSON');
});
