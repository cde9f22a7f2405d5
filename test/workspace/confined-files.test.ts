import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaceFile, withFile } from '../../workspace/checkout/confined-files.ts';
import { existingPlace, writablePlace } from '../../workspace/checkout/confined-paths.ts';
import { put, scratch } from '../support/repo.ts';

test('a link that takes the place of a folder after its path was checked is not followed', async () => {
  const [root, outside] = [scratch(), scratch()];
  put(root, { 'folder/a.txt': 'inside' });
  put(outside, { 'a.txt': 'private' });
  const checkout = { root, temp: root };
  const toRead = await existingPlace('folder/a.txt', checkout);
  const toWrite = await writablePlace('folder/new/b.txt', checkout);

  rmSync(join(root, 'folder'), { recursive: true });
  symlinkSync(outside, join(root, 'folder'));
  await expect(withFile(toRead, (file) => file.readFile())).rejects.toThrow('path changed');
  await expect(replaceFile(toWrite, Buffer.from('x'))).rejects.toThrow('path changed');
  expect(readdirSync(outside)).toEqual(['a.txt']);
});
