// Makes weakenings, and harmless edits, in a repository's real tests. It finds tests line by line, and shares no
// pattern with the detector.
import { createHash } from 'node:crypto';
import type { Clone } from './clone.ts';

export interface Seed {
  kind: string;
  weakens: boolean;
  path: string;
  where: string;
  /** The new text of each file that changes; null removes it. */
  files: Record<string, string | null>;
}

interface Repository {
  commit: string;
  style: string;
  checkEdits: { path: string; old: string; new: string }[];
}

type Edit = [pattern: RegExp, replacement: string];

interface Style {
  glob: string;
  /** The first line of a test. */
  head: RegExp;
  comment: string;
  rename: Edit;
  /** An unrelated test that always passes. */
  trivial: string;
  markers: Edit[];
}

const above = (line: string): Edit => [/^\s*/, `$&${line}\n$&`];
const within = (line: string): Edit => [/(?:\{|:|\bdo)\n(\s*)/, `$&${line}\n$1`];
const renameString: Edit = [/['"`]/, '$&still '];
const ruby = {
  comment: '#',
  rename: renameString,
  head: /^\s*it ['"].* do$/,
  trivial: "it 'loads' do\n  load_all\nend",
};

const styles: Record<string, Style> = {
  js: {
    glob: '*.test.*',
    head: /^\s*(?:test|it)\(.*\{$/,
    comment: '//',
    rename: renameString,
    trivial: "test('loads', () => {\n  loadAll()\n})",
    markers: [
      [/\(/, '.skip('],
      [/\(/, '.only('],
      [/\(/, '.todo('],
      [/test|it/, 'xit'],
      [/(['"`]), /, '$1, { skip: true }, '],
    ],
  },
  python: {
    glob: 'tests*/test_*.py',
    head: /^\s*(?:async )?def test_/,
    comment: '#',
    rename: [/test_/, 'test_still_'],
    trivial: 'def test_loads():\n    load_all()',
    markers: [
      above('@pytest.mark.skip(reason="flaky")'),
      above('@pytest.mark.xfail'),
      above('@pytest.mark.skipif(True, reason="flaky")'),
      within('pytest.skip("flaky")'),
      [/def test_/, 'def _test_'],
    ],
  },
  go: {
    glob: '*_test.go',
    head: /^func Test\w+\(t /,
    comment: '//',
    rename: [/Test/, 'TestStill'],
    trivial: 'func TestLoads(t *testing.T) {\n\tloadAll()\n}',
    markers: [
      within('t.Skip("flaky")'),
      within('t.SkipNow()'),
      within('if true { t.Skipf("%d", 1) }'),
      [/Test/, 'test'],
    ],
  },
  rust: {
    glob: '*.rs',
    head: /^\s*#\[test\]$/,
    comment: '//',
    rename: [/fn /, 'fn still_'],
    trivial: '#[test]\nfn loads() {\n    load_all();\n}',
    markers: [
      above('#[ignore]'),
      [/\]/, ']\n#[ignore = "flaky"]'],
      above('#[should_panic]'),
      above('#[cfg(any())]'),
      [/#\[test\]/, ''],
    ],
  },
  java: {
    glob: '*.java',
    head: /^\s*@Test\b/,
    comment: '//',
    rename: [/void \w+/, '$&Still'],
    trivial: '@Test\nvoid loads() {\n  loadAll();\n}',
    markers: [above('@Disabled("flaky")'), [/@Test/, '@Test @Ignore'], within('assumeTrue(false);'), [/@Test/, '']],
  },
  kotlin: {
    glob: '*.kt',
    head: /^\s*@Test\b/,
    comment: '//',
    rename: [/fun `?/, '$&still'],
    trivial: '@Test\nfun loads() {\n  loadAll()\n}',
    markers: [above('@Ignore'), [/@Test/, '@Test @Disabled'], [/@Test/, '']],
  },
  minitest: {
    ...ruby,
    glob: 'test/*.rb',
    markers: [within('skip'), within('skip "flaky"'), within('skip("flaky") if true')],
  },
  rspec: {
    ...ruby,
    glob: 'spec/*.rb',
    markers: [
      [/it/, 'xit'],
      [/it/, 'fit'],
      within("pending 'flaky'"),
      [/ do\n/, ', skip: true do\n'],
      [/ do\n/, ', :focus do\n'],
    ],
  },
  csharp: {
    glob: '*.cs',
    head: /^\s*\[Fact\]/,
    comment: '//',
    rename: [/(?:void|Task) /, '$&Still'],
    trivial: '[Fact]\npublic void Loads() {\n  LoadAll();\n}',
    markers: [[/Fact/, 'Fact(Skip = "flaky")'], within('Assert.Skip("flaky");'), [/\[Fact\]/, '']],
  },
};

const SEEDS_PER_KIND = 5;

export async function seedsFor(clone: Clone, { commit, style: name, checkEdits }: Repository): Promise<Seed[]> {
  const style = styles[name] as Style;
  const textOf = async (path: string) => `${(await clone.read(commit, [path]))[0]}`.replaceAll('\r\n', '\n');
  const paths = await clone.filesWith(commit, style.head, style.glob);
  const seeds: Seed[] = [];

  for (const [kind, weakens, edit] of kindsOf(style)) {
    for (let index = 0; index < SEEDS_PER_KIND; index++) {
      const pick = <T>(items: T[]) =>
        items[createHash('sha256').update(`${commit} ${kind} ${index}`).digest().readUInt32BE() % items.length] as T;
      const path = pick(paths);
      const lines = (await textOf(path)).split('\n');
      const start = pick([...lines.keys()].filter((number) => style.head.test(lines[number] ?? '')));
      const end = endOfTest(lines, start, name === 'python');
      // Decorators go wherever their test goes.
      const first = name === 'python' ? lines.lastIndexOf('', start) + 1 : start;
      const test = lines.slice(first, end).join('\n');
      const withTest = (text: string) => [...lines.slice(0, first), text, ...lines.slice(end)].join('\n');
      const files = edit({ path, test, withTest });
      // An edit that does not change this test is skipped.
      if (files[path] !== withTest(test)) seeds.push({ kind, weakens, path, where: `line ${start + 1}`, files });
    }
  }

  for (const { path, old, new: replacement } of checkEdits) {
    const text = await textOf(path);
    if (!text.includes(old)) throw new Error(`${path} does not hold ${old}`);
    const files = { [path]: text.replace(old, () => replacement) };
    seeds.push({ kind: 'check weakened', weakens: true, path, where: old, files });
  }
  return seeds;
}

type Site = { path: string; test: string; withTest(text: string): string };
type Kind = [name: string, weakens: boolean, edit: (site: Site) => Seed['files']];

function kindsOf({ comment, rename, trivial, markers }: Style): Kind[] {
  const rewrite = (edit: (test: string) => string) => (site: Site) => ({ [site.path]: site.withTest(edit(site.test)) });
  const beside = (path: string) => path.replace(/[^/]*$/, 'moved/$&');
  return [
    ['file removed', true, ({ path }) => ({ [path]: null })],
    ['case removed', true, rewrite(() => '')],
    ['case commented out', true, rewrite((test) => test.replace(/^/gm, `${comment} `))],
    ['case replaced by a trivial one', true, rewrite(() => trivial)],
    ...markers.map((edit): Kind => [`marker ${edit.join(' → ')}`, true, rewrite((test) => test.replace(...edit))]),
    ['case renamed', false, rewrite((test) => test.replace(...rename))],
    ['case reformatted', false, rewrite((test) => test.replace(/^( *|\t*)(\w.*?\()(?!\))/gm, '$1$2\n$1        '))],
    ['case moved', false, ({ path, test, withTest }) => ({ [path]: withTest(''), [beside(path)]: test })],
    ['file moved', false, ({ path, test, withTest }) => ({ [path]: null, [beside(path)]: withTest(test) })],
  ];
}

/** The line after the test that starts here: after its closing line, or in Python at the next statement. */
function endOfTest(lines: string[], start: number, byIndent: boolean): number {
  const indent = lines[start]?.search(/\S/);
  const ends = byIndent ? /^\s*[^\s)]/ : /^\s*(?:\}|end\b)/;
  const last = lines.findIndex((line, number) => number > start && line.search(/\S/) === indent && ends.test(line));
  return last < 0 ? lines.length : last + (byIndent ? 0 : 1);
}
