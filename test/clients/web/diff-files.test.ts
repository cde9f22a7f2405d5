import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diffFiles } from '../../../clients/web/session/diff/diff-files.ts';
import { git, makeRepo, put } from '../../support/repo.ts';

const numbers = Array.from({ length: 30 }, (_, index) => `${index + 1}\r\n`).join('');

test('every kind of change that git writes gets its true name and line numbers', () => {
  const repo = makeRepo({ 'gone.txt': 'x\n', 'old name': 'kept\n', 'run.sh': 'run\n', 'windows.txt': numbers });
  git(repo, 'mv', 'old name', 'new\t"näme"');
  rmSync(join(repo, 'gone.txt'));
  chmodSync(join(repo, 'run.sh'), 0o755);
  put(repo, {
    'b/image.png': new Uint8Array([0, 1, 2]),
    'forged.txt': '++ b/other.txt\n@@ -1 +1 @@',
    'windows.txt': numbers.replace('20', 'twenty'),
  });
  git(repo, 'add', '--all');

  const files = diffFiles(git(repo, 'diff', '--cached', '--binary', '--find-renames'));
  expect(files.map(({ path, remarks, added, removed }) => [path, remarks.join(), added, removed])).toEqual([
    ['b/image.png', 'new', 0, 0],
    ['forged.txt', 'new', 2, 0],
    ['gone.txt', 'deleted', 0, 1],
    ['new\t"näme"', 'renamed from old name', 0, 0],
    ['run.sh', 'mode 100644 → 100755', 0, 0],
    ['windows.txt', '', 1, 1],
  ]);
  expect(files.at(-1)?.lines.slice(3, 7)).toEqual([
    { kind: 'same', text: '19', before: 19, after: 19 },
    { kind: 'removed', text: '20', before: 20 },
    { kind: 'added', text: 'twenty', after: 20 },
    { kind: 'same', text: '21', before: 21, after: 21 },
  ]);
});

test.each(['Only words.', '--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n-cut short\n'])('%j has no files to lay out', (text) => {
  expect(diffFiles(text)).toEqual([]);
});
