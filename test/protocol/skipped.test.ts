import { expect, test } from 'vitest';
import { groupSkipped } from '../../protocol/ledger/skipped.ts';
import { limitationText } from '../../protocol/text/limitations.ts';

test('thousands of files that were skipped for one reason are one limitation, which names their folder', () => {
  const many = Array.from({ length: 3000 }, (_, n) => ({ path: `vendor/lib${n % 100}/${n}.js`, reason: 'Vendored.' }));
  expect(groupSkipped([...many, { path: 'a.lock', reason: 'Generated.' }]).map(limitationText)).toEqual([
    'The reviewer skipped 3000 files (vendor/): Vendored.',
    'The reviewer skipped a.lock: Generated.',
  ]);
});
