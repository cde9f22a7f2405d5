import { expect, test } from 'vitest';
import { detect } from './support.ts';

const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest });

test('a changed package script is quoted before and after', async () => {
  const found = await detect(
    { 'package.json': manifest({ test: 'node --test' }) },
    { 'package.json': manifest({ test: 'node --test || true' }) },
    { checks: ['npm test'] },
  );
  expect(found).toEqual({
    'package.json': 'Package script `test` changed: `node --test` became `node --test || true`',
  });
});
