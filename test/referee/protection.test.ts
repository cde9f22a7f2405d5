import { expect, test } from 'vitest';
import { protectionOf } from '../../referee/protection.ts';

test.each([
  ['spec', 'spec/deep/a.md', 'lib/spec/a.md'],
  ['./spec/', 'spec/.hidden', 'special/a.md'],
  ['*.lock', 'pkg/x.lock', 'x.locked'],
  ['src/*.ts', 'src/a.ts', 'src/deep/a.ts'],
  ['app/(auth)', 'app/(auth)/page.tsx', 'app/(shop)/page.tsx'],
  ['app/(auth)/[id]/*.tsx', 'app/(auth)/[id]/page.tsx', 'app/(auth)/[id]/page.css'],
  [' migrations/ ', 'migrations/1.sql', 'src/1.sql'],
  ['.\\db\\*.sql', 'db/1.sql', 'db/1.txt'],
  ['db\\old\\', 'db/old/1.sql', 'db/older/1.sql'],
  ['app/\\[id\\]', 'app/[id]/page.tsx', 'app/i/page.tsx'],
  ['\u200bcafe\u0301\u00a0', 'caf\u00e9/a', 'cafe/a'],
  ['!odd', '!odd/a', 'a'],
])('%s protects %s, and not %s', (glob, inside, outside) => {
  expect([inside, outside].map((path) => protectionOf([glob])(path))).toEqual([true, false]);
});
