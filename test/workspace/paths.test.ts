import { expect, test } from 'vitest';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { pathListText } from '../../protocol/text/repository/paths.ts';
import { touchedPaths } from '../../workspace/git/diffs.ts';
import { toPathList, toRaw } from '../../workspace/git/paths.ts';

test('a stored list of paths is ordinary text, and keeps only the first few and the count', () => {
  const paths = toPathList(Array.from({ length: 1000 }, (_, n) => toRaw(`é${n}`)));
  expect([paths.first.length, paths.count]).toEqual([50, 1000]);
  expect(pathListText(paths)).toMatch(/^é0, é1, .*, é49 and 950 more$/);
});

test('the folders above a path come nearest last, without the root', () => {
  expect([foldersAbove('a/b/c.txt'), foldersAbove('c.txt')]).toEqual([['a', 'a/b'], []]);
});

test('a rename touches both of its paths, and no path is listed twice', () => {
  const changes = [
    { oldPath: 'a', path: 'b' },
    { oldPath: 'c', path: 'c' },
  ];
  expect(touchedPaths(changes)).toEqual(['a', 'b', 'c']);
});
