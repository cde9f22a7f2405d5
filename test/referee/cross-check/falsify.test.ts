import { expect, test } from 'vitest';
import { falsify } from '../../../referee/cross-check/falsify.ts';

const unspaced = (text) => text.replaceAll(' ', '');

test.each([
  ['a.test.js', 'assert.equal(sum(3, 4), 7);', 'assert.equal(sum(3, 4), 6);'],
  ['a.test.js', "t.deepEqual(parse('a, b'), want, 'parses');", `t.deepEqual(parse('a, b'), "hubo", 'parses');`],
  ['a.test.ts', "expect(name()).toBe('Ada');", "expect(name()).toBe('huboAda');"],
  ['a.test.js', "assert.ok(isEven(2), 'even');", "assert.ok(!(isEven(2)), 'even');"],
  ['test_a.py', '    assert name() == "Ada"\n', '    assert name() == "huboAda"\n'],
  ['test_a.py', '    assert 1 in ones(), "has one"\n', '    assert not (1 in ones()), "has one"\n'],
  ['test_a.py', 'self.assertEqual(0, count())', 'self.assertEqual(1, count())'],
  ['a_test.go', 'if got := f(); got != 7 {\n\tt.Errorf("no")\n}', 'if got := f(); !(got != 7) {\n\tt.Errorf("no")\n}'],
  ['a_test.go', 'assert.Equal(t, "a", f())', 'assert.Equal(t, "huboa", f())'],
  ['ATest.java', 'assertEquals(true, f());', 'assertEquals(false, f());'],
  ['a_test.rb', 'assert_equal 255, f(1)\n', 'assert_equal 254, f(1)\n'],
  ['a.rs', 'assert!(a);\n#[test]\nassert_eq!(f(), 10);', 'assert!(a);\n#[test]\nassert_eq!(f(), 11);'],
])('in %s, %s is made false', (path, text, falsified) => {
  expect(unspaced(falsify(path, text))).toBe(unspaced(falsified));
});

test.each([
  ['a.test.js', 'assert.notEqual(f(), 1); expect(f()).not.toBe(1); // assert.equal(1, 1)'],
  ['a.rs', "#[test]\nassert_eq!(f(), want); assert_eq!(f(), 'a');"],
  ['test_a.py', 'assert f()  # a comment\n'],
])('in %s, what would stay true or stop compiling is left alone: %s', (path, text) => {
  expect(falsify(path, text)).toBe(text);
});

test('in a long file a few assertions are made false, and of every function', () => {
  const text = `${'assert.equal(f(), 7);\n'.repeat(50)}assert.deepEqual(f(), 7);\n${'assert.equal(f(), 7);\n'.repeat(50)}`;
  const falsified = falsify('a.test.js', text);
  expect([falsified.match(/6\)/g).length, falsified.includes('deepEqual(f(), 6)')]).toEqual([12, true]);
});
