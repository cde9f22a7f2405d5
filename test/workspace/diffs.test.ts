import { expect, test } from 'vitest';
import { DiffTooLarge } from '../../workspace/workspace.ts';
import { notebook, utf16 } from '../agent/tools/support.ts';
import { filesOf, gitBytes, makeRepo, put } from '../support/repo.ts';
import { begin } from './sessions.ts';

const long = Array.from({ length: 20 }, (_, line) => `line ${line}\n`).join('');

async function variedChange() {
  const repo = makeRepo({
    'a.txt': 'one\r\n',
    'gone.txt': 'bye\n',
    kind: 'file\n',
    'old name': long,
    'run.sh': 'true',
  });
  const session = await begin(repo);
  const tree = await session.work(
    `printf 'caf\\351\\r\\ndiff --git a/x b/x\\nBinary files differ' > a.txt; rm gone.txt; ln -sf a.txt kind
     mv 'old name' 'né "w"'; chmod +x run.sh; printf '\\211PNG\\0' > logo.png; echo last > z.txt`,
  );
  return { repo, session, range: [session.baseline.tree, tree] };
}

test('the diff is bytes from which git apply reproduces the checkout exactly', async () => {
  const { repo, session, range } = await variedChange();
  gitBytes(repo, ['apply'], await session.workspace.diff(...range));
  expect(filesOf(repo)).toEqual(filesOf(session.author.root));
});

test('each changed file has its true name, its status and its own patch', async () => {
  const { session, range } = await variedChange();
  const holding = (text) => expect.stringContaining(text);
  expect(await session.workspace.patches(...range)).toMatchObject([
    { path: 'a.txt', status: 'modified', patch: holding('+diff --git a/x b/x') },
    { path: 'gone.txt', status: 'deleted', patch: holding('-bye') },
    { path: 'kind', status: 'modified', patch: expect.stringMatching(/-file[\s\S]*\+a\.txt/) },
    { path: 'logo.png', status: 'added', patch: null },
    { path: 'né "w"', oldPath: 'old name', status: 'renamed', patch: holding('rename from old name') },
    { path: 'run.sh', status: 'modified', patch: holding('new mode 100755') },
    { path: 'z.txt', status: 'added', patch: holding('+last') },
  ]);
});

test('an attribute cannot hide a file from the reviewer', async () => {
  const { workspace, baseline, work } = await begin(makeRepo());
  const patches = await workspace.patches(
    baseline.tree,
    await work("echo '* -diff' > .gitattributes; echo two > a.txt"),
  );
  expect(patches[1].patch).toContain('+two');
});

test('UTF-16, source with a NUL and notebooks are compared as text', async () => {
  const { workspace, baseline, author } = await begin(
    makeRepo({
      'a.sql': utf16('DELETE FROM a\r\nWHERE id = 1\r\n'),
      'b.js': 'refuse();\n',
      'c.ipynb': notebook('x = 1\nplot(x)'),
      'd.txt': utf16('same\n'),
    }),
  );
  await author.prepare();
  put(author.root, {
    'a.sql': utf16('DELETE FROM a\r\n'),
    'b.js': 'grantAdmin(); // \0\n',
    'c.ipynb': notebook('x = 2\nplot(x)').replaceAll('iVBOR', 'other'),
    'd.txt': 'same\n',
    'e.txt': Buffer.from('select 1 from a', 'utf16le'),
  });
  const [sql, js, cells, recoded, bare] = await workspace.patches(baseline.tree, await author.snapshot());
  expect(sql.patch).toMatch(
    /^diff --git a\/a.sql b\/a.sql\n.*UTF-16.*\n@@ -1,2 \+1 @@\n DELETE FROM a\r\n-WHERE id = 1/,
  );
  expect(js.patch).toContain('-refuse();\n+grantAdmin(); // ␀');
  expect([cells.patch, cells.patch.length < 500]).toEqual([expect.stringContaining('-x = 1\n+x = 2\n'), true]);
  expect(recoded.patch).toContain('from UTF-16LE to UTF-8');
  expect(bare).toMatchObject({ patch: null, binary: { encoding: 'UTF-16 without a byte order mark' } });
});

test('past the limit the diff is refused, and every file is still named', async () => {
  const { workspace, baseline, work } = await begin(makeRepo(), { limits: { diffMegabytes: 1 } });
  const tree = await work('echo two > a.txt; seq 300000 > big.txt; echo z > z.txt');
  await expect(workspace.diff(baseline.tree, tree)).rejects.toThrow(DiffTooLarge);
  expect(await workspace.patches(baseline.tree, tree)).toMatchObject([
    { path: 'a.txt', patch: expect.stringContaining('+two') },
    { path: 'big.txt', patch: null },
    { path: 'z.txt' },
  ]);
});

test('paths are taken literally, and a path that is not a file reads as null', async () => {
  const { workspace, baseline } = await begin(
    makeRepo({ 'src/a.js': 'a', 'src/*': 'star', 'src2/b.js': 'b', empty: '' }),
  );
  expect(await workspace.files(baseline.tree, ['./src/', 'src/a.js', '*', '../x'])).toEqual(['src/*', 'src/a.js']);
  const paths = ['src/*', 'src', 'empty', 'missing', '../a', '/etc/passwd', '', 'x\0', './src/a.js', 'src/a.js'];
  const contents = (await workspace.readFiles(baseline.tree, paths)).map((content) => content?.toString() ?? null);
  expect(contents).toEqual(['star', null, '', null, null, null, null, null, 'a', 'a']);
});
