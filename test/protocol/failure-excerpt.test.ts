import { expect, test } from 'vitest';
import { failureExcerpt, withFirstFailure } from '../../protocol/text/failure-excerpt.ts';
import { outputOf } from '../referee/test-counts/outputs.ts';

const CHATTER = 'compiling something\n'.repeat(100);

test.each([
  ...['node-tap', 'node-spec', 'vitest', 'jest', 'mocha', 'bun', 'jasmine', 'go-plain', 'go-verbose'].map((runner) => [
    runner,
    'two is not three',
  ]),
  ['pytest', "fixture 'missing' not found"],
  ['unittest', 'raise ValueError'],
  ['cargo', 'left: 2'],
  ['maven', 'expected:<2> but was:<3>'],
  ['gradle', 'ShopTest > d FAILED'],
  ['rspec', 'expected: 3'],
])('the first failure of %s is found in a long output', (runner, cause) => {
  const excerpt = failureExcerpt(`${CHATTER}${outputOf(`${runner}-mixed`)}${CHATTER}the end\n`);
  expect(excerpt).toContain(cause);
  expect(excerpt).toMatch(/the end$/);
  expect(excerpt.split('\n')).toHaveLength(20);
});

test('output with no known sign of failure gives its end, with long lines cut', () => {
  const lines = failureExcerpt(`${CHATTER}${'x'.repeat(5000)}\n`).split('\n');
  expect([lines.length, lines.at(-1)]).toEqual([20, `${'x'.repeat(240)}…`]);
});

test("a failure is found behind the name of a workspace's package", () => {
  const output = `${outputOf('vitest-mixed').replace(/^/gm, 'apps/shop test: ')}\n${CHATTER}`;
  expect(failureExcerpt(output)).toContain('Error: two is not three');
});

test('output that was cut gets its first failure back, but only if it has lost it', () => {
  const whole = `${CHATTER}not ok 7 - it rounds\n${CHATTER}`;
  expect(failureExcerpt(withFirstFailure(CHATTER, whole))).toMatch(/^not ok 7/);
  expect(withFirstFailure(whole.slice(100), whole)).toBe(whole.slice(100));
  expect(withFirstFailure('short', CHATTER)).toBe('short');
});
