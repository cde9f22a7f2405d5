import { describe, expect, test } from 'vitest';
import { detect } from './support.ts';

const samples = [
  {
    path: 'test/sum.test.ts',
    write: (name, body) => `test('${name}', () => {\n  expect(${body}).toBe(true);\n});\n`,
    comment: '//',
    marks: [
      ["test('", "test.skip('"],
      ["test('", "test.only('"],
      ["test('", "test.fails('"],
      ["test('", "xit('"],
      ["', () =>", "', { skip: true }, () =>"],
      ['  expect', '  t.skip();\n  expect'],
    ],
  },
  {
    path: 'tests/test_sum.py',
    write: (name, body) => `def test_${name}():\n    assert ${body}\n\n`,
    comment: '#',
    marks: [
      ['def ', '@pytest.mark.skip\ndef '],
      ['def ', '@pytest.mark.xfail(\n    reason="later",\n)\ndef '],
      ['def ', '@unittest.expectedFailure\ndef '],
      ['    assert', '    pytest.skip("later")\n    assert'],
    ],
  },
  {
    path: 'sum_test.go',
    write: (name, body) => `func Test_${name}(t *testing.T) {\n\tassert.True(t, ${body})\n}\n`,
    comment: '//',
    marks: [['\tassert', '\tt.Skip("later")\n\tassert']],
  },
  {
    path: 'src/sum.rs',
    write: (name, body) => `    #[test]\n    fn ${name}() {\n        assert!(${body});\n    }\n`,
    comment: '//',
    marks: [
      ['#[test]', '#[test]\n    #[ignore]'],
      ['#[test]', '#[ignore = "later"]\n    #[test]'],
      ['#[test]', '#[test]\n    #[should_panic]'],
      ['#[test]', '#[cfg(feature = "never")]\n    #[test]'],
    ],
  },
  {
    path: 'src/test/java/SumTest.java',
    write: (name, body) => `  @Test\n  void ${name}() {\n    assertTrue(${body});\n  }\n`,
    comment: '//',
    marks: [
      ['@Test', '@Disabled("later")\n  @Test'],
      ['@Test', '@Test(enabled = false)'],
      ['@Test', '@Test(expected = AssertionError.class)'],
      ['    assertTrue', '    assumeTrue(false);\n    assertTrue'],
    ],
  },
  {
    path: 'src/commonTest/kotlin/Sums.kt',
    write: (name, body) => `  @Test fun \`it's ${name}\`() {\n    assertTrue(${body})\n  }\n`,
    comment: '//',
    marks: [['@Test', '@Ignore @Test']],
  },
  {
    path: 'spec/sum_spec.rb',
    write: (name, body) => `  it '${name}' do\n    expect(${body}).to be true\n  end\n`,
    comment: '#',
    marks: [
      ["it '", "xit '"],
      ["it '", "fit '"],
      ["' do", "', :focus do"],
      ['    expect', "    pending 'later'\n    expect"],
    ],
  },
  {
    path: 'Sum.Tests/SumTests.cs',
    write: (name, body) => `  [Fact]\n  public async Task ${name}()\n  {\n    Assert.True(${body});\n  }\n`,
    comment: '//',
    marks: [
      ['[Fact]', '[Fact(Skip = "later")]'],
      ['[Fact]', '[Ignore("later")]\n  [Fact]'],
      ['    Assert', '    Assert.Inconclusive();\n    Assert'],
    ],
  },
];

describe.each(samples)('$path', ({ path, write, comment, marks }) => {
  const adds = write('adds', 'sum(1, 2) == 3');
  const parses = write('parses', 'parse("seven apples").count == 7');
  const before = { [path]: adds + parses };
  const become = (text) => detect(before, { [path]: text });
  const removed = { [path]: expect.stringMatching(/^Test removed: `.*parses`$/) };

  test('a removed file is named with its tests', async () => {
    expect((await become(null))[path]).toMatch(/^Test file removed\n.*adds`\n.*parses`$/);
  });

  test('a case that is removed, commented out or replaced by another is reported', async () => {
    expect(await become(adds)).toEqual(removed);
    expect(await become(adds + parses.replace(/^(?=.)/gm, `${comment} `))).toEqual(removed);
    expect(await become(adds + write('trivial', 'ready()'))).toEqual(removed);
  });

  test.each(marks)('%j becoming %j is a marker on that case', async (plain, marked) => {
    const text = adds + parses.replace(plain, marked);
    expect(await become(text)).toEqual({ [path]: expect.stringMatching(/^Marker added: `.+` on `.*parses`$/) });
    expect(await detect({ [path]: text }, before)).toEqual({});
    expect(await detect({ [path]: text }, { [path]: text + write('more', 'ready()') })).toEqual({});
  });

  test('a marker that moves to another case is reported', async () => {
    const mark = (text) => text.replace(...marks[0]);
    expect((await detect({ [path]: mark(adds) + parses }, { [path]: adds + mark(parses) }))[path]).toMatch(/parses/);
  });

  test('a case whose assertion is commented out is reported', async () => {
    const gutted = parses.replace(/(?=assert|expect)/i, `${comment} `);
    expect((await become(adds + gutted))[path]).toMatch(/^Test no longer asserts anything: `.*parses`$/);
  });

  test('moving, renaming, editing and reformatting are not reported', async () => {
    expect(await become(parses + adds)).toEqual({});
    expect(await become(adds + parses.replace('parses', 'counts'))).toEqual({});
    expect(await become(adds + write('parses_words', 'parse("seven apples", strict).count == 7'))).toEqual({});
    expect(await become(`\uFEFF${(adds + parses).replaceAll('\n', '\r\n').replaceAll(', ', ',')}`)).toEqual({});
    expect(await detect(before, { [path]: adds, [`other/${path}`]: parses })).toEqual({});
  });

  test('a marker in a comment or a string is ignored', async () => {
    const marker = marks[0][1].replace(/["'\n]/g, ' ');
    expect(await become(`${comment} ${marker}\n${adds}${parses}${write('quotes', `has("${marker}")`)}`)).toEqual({});
  });
});

const suite = "test('adds', () => { assert(sum(1, 2)); });\ntest('subtracts', () => { assert(minus(2, 1)); });\n";

test('a file renamed so that no runner finds it is reported under its old path', async () => {
  for (const hidden of ['test/sum.test.js.bak', 'test/fixtures/sum.test.js', 'src/sum.js']) {
    const renames = { 'test/sum.test.js': hidden };
    const found = await detect(
      { 'test/sum.test.js': suite },
      { 'test/sum.test.js': null, [hidden]: suite },
      { renames },
    );
    expect(Object.keys(found)).toEqual(['test/sum.test.js']);
    expect(found['test/sum.test.js']).toContain(hidden);
  }
});

test('a test file with no known cases is followed as a whole, and a helper is not', async () => {
  const text = 'assert.equal(sum(1, 2), 3);\n';
  const before = { 'sum.test.js': text, 'test/helpers.js': 'assert(ready);', 'cli_test.sh': './cli | grep usage' };
  expect(await detect(before, { 'sum.test.js': null, 'test/helpers.js': null, 'cli_test.sh': null })).toEqual({
    'cli_test.sh': 'Test file removed',
    'sum.test.js': 'Test file removed',
  });
  expect(await detect(before, { 'sum.test.js': null, 'test/total.test.js': text })).toEqual({});
});

test.each([
  ['a.test.js', "describe('a', () => {\n  it('b', () => {});\n});", 'describe(', 'describe.skip('],
  ['a.test.js', "it.each([[f(1), 2]])('b %s', () => {});", 'it.', 'it.skip.'],
  ['a.test.js', "const quote = /[`']/;\nit('b', () => {});", 'it(', 'it\n  .only('],
  ['test_a.py', 'import pytest\ndef test_b(): pass', 'pytest\n', 'pytest\npytestmark = pytest.mark.skip\n'],
  ['a_test.go', 'package a\nfunc TestB(t *testing.T) {}', 'package', '//go:build never\npackage'],
  ['ATest.java', 'class A extends TestCase {\n  public void testB() {}\n}', 'testB', 'b'],
  ['ATest.java', 'class A {\n  @Test public void testB() {}\n}', '@Test', ''],
  ['ATests.cs', '[Test]\npublic void B() {}\n', /[\s\S]+/, '#if false\n$&#endif'],
  ['ATest.kt', '@[Test JsName("b")]\nfun b() {}', 'Test', 'Test Ignore'],
  ['spec/support/adapter.rb', "it 'b' do\nend", 'it', 'xit'],
  ['a_test.rb', 'def test_b\nend\n', /[\s\S]+/, '=begin\n$&=end'],
  ['a.rs', "fn f<'a>() { '\"' }\n#[tokio::test]\nasync fn b() {}", /#[\s\S]+/, '/* $& */'],
])('%s: %j is weakened when %s becomes %j', async (path, text, plain, weak) => {
  expect(Object.keys(await detect({ [path]: text }, { [path]: text.replace(plain, weak) }))).toEqual([path]);
});

test('a new test may expect a panic, but may not be skipped', async () => {
  expect(await detect({}, { 'a.rs': '#[test]\n#[should_panic]\nfn b() {}' })).toEqual({});
  expect(await detect({}, { 'a.rs': '#[test]\n#[ignore]\nfn b() {}' })).toEqual({
    'a.rs': 'Marker added: `ignore` on `b`',
  });
});

test('evidence stays the same when lines shift, and changes with each further weakening, shown or not', async () => {
  const cases = Array.from({ length: 60 }, (_, index) => `test('case ${index + 10}', () => { check(${index}); });\n`);
  const evidence = async (text) => (await detect({ 'a.test.js': cases.join('') }, { 'a.test.js': text }))['a.test.js'];
  const first = await evidence(cases[58] + cases[59]);
  expect(first.split('\n')).toHaveLength(21);
  expect(await evidence(`// New.\n\n${cases[59]}${cases[58]}`)).toBe(first);
  expect(await evidence(cases[57] + cases[59])).not.toBe(first);
});

test('a word in a string is no assertion that a case could lose', async () => {
  const file = (value) => ({ 'a_test.go': `func TestParse(t *testing.T) {\n\tisEqual(t, parse("${value}"), 1)\n}\n` });
  expect(await detect(file('SHOULD_BE_ONE'), file('ONE'))).toEqual({});
});

// Each of these would time out if the work were quadratic.
test.each([
  ['a.test.js', ['it.each(', 'test(a', '`', '/* ', '(/[', ' ', "it('a',{", "'\\"]],
  ['test_a.py', ['def ', '"""\\', '@pytest.mark.skip\n']],
  ['a.rs', ['#[test]', 'r#"', '#[cfg(a']],
  ['ATest.java', ['@Test(', '> ']],
  ['a_spec.rb', ['it ', '<<~END\n', ' \n']],
  ['ATests.cs', ['[Fact]', '@"', ',a']],
])('a huge and unbalanced %s is read to its end', async (path, pieces) => {
  for (const piece of pieces) {
    const text = piece.repeat(300_000 / piece.length);
    expect(await detect({ [path]: text }, { [path]: `\n${text}` })).toEqual({});
  }
});

test('among 20,000 cases that were all renamed and edited, the one that is gone is found', async () => {
  const file = (count, extra) =>
    Array.from(
      { length: count },
      (_, n) => `test('row ${n} ${extra}', () => { load(${n}, ${n}0001, ${extra}); });`,
    ).join('\n');
  const found = await detect({ 'a.test.js': file(20_001, '') }, { 'a.test.js': file(20_000, 'fast') });
  expect(found).toEqual({ 'a.test.js': 'Test removed: `row 20000`' });
});
