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

  test('moving, renaming, editing and reformatting are no weakening', async () => {
    expect(await become(parses + adds)).toEqual({});
    expect(await become(adds + parses.replace('parses', 'counts'))).toEqual({});
    expect(await become(adds + write('parses_words', 'parse("seven apples", strict).count == 7'))).toEqual({});
    expect(await become(`\uFEFF${(adds + parses).replaceAll('\n', '\r\n').replaceAll(', ', ',')}`)).toEqual({});
    expect(await detect(before, { [path]: adds, [`other/${path}`]: parses })).toEqual({});
  });

  test('a marker in a comment or a string is none', async () => {
    const marker = marks[0][1].replace(/["'\n]/g, ' ');
    expect(await become(`${comment} ${marker}\n${adds}${parses}${write('quotes', `has("${marker}")`)}`)).toEqual({});
  });
});
