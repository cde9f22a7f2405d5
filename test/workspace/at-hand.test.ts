import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GitStore } from '../../workspace/git/git-store.ts';
import { differences, editTree, emptyTree, examineTree, listTree, writeBlob } from '../../workspace/git/trees.ts';
import { differencesAtHand, listAtHand } from '../../workspace/git/trees-at-hand.ts';
import { gitBytes, makeRepo, put, scratch } from '../support/repo.ts';
import { begin } from './sessions.ts';

// A folder sorts as if its name ended in a slash, which lies between the dot and the zero.
const name = fc.constantFrom('a', 'a.b', 'a0', 'b *', '\xe9');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((steps) => steps.join('/'));
const files = fc.array(fc.tuple(path, fc.constantFrom('100644', '100755', '120000'), fc.nat(1)), { minLength: 1 });

test.each(['sha1', 'sha256'] as const)(
  'with %s ids, what is worked out without git is what git says',
  async (format) => {
    const store = new GitStore(scratch(), format).initialize();
    const [empty, ...blobs] = [await emptyTree(store), await writeBlob(store, ''), await writeBlob(store, 'text')];
    const treeOf = (from, list) =>
      editTree(
        store,
        from,
        list.map(([path, mode, blob]) => ({ path, after: { mode, id: blobs[blob] } })),
      );
    const property = fc.asyncProperty(files, files, async (first, second) => {
      const from = await treeOf(empty, first);
      const to = await treeOf(from, second);
      // Nothing is at hand in a store that has it all in a pack.
      const packed = new GitStore(scratch(), format).initialize();
      gitBytes(store.gitDir, ['pack-objects', '-q', '--revs', join(packed.objects, 'pack/pack')], `${from}\n${to}\n`);
      const paths = ['a/a', 'a0', 'b *', 'absent/a'];
      expect([listAtHand(packed, to), differencesAtHand(packed, to, from)]).toEqual([null, null]);
      const byGit = [
        await listTree(packed, to),
        await listTree(packed, to, paths),
        await differences(packed, to, from),
      ];
      await examineTree(packed, from);
      await examineTree(packed, to);
      for (const one of [store, packed])
        expect([listAtHand(one, to), listAtHand(one, to, paths), differencesAtHand(one, to, from)]).toEqual(byGit);
    });
    await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
  },
);

test('the snapshot after an edit starts git twice, and is the one that a whole search gives', async () => {
  const { author, workspace, baseline, changed } = await begin(
    makeRepo({ 'src/a.txt': 'one\n', '.gitignore': 'out\n' }),
  );
  await author.prepare();
  const spy = vi.spyOn(GitStore.prototype, 'git');
  onTestFinished(() => spy.mockRestore());
  const write = async (edited, text) => {
    put(author.root, { [edited]: text });
    return (await workspace.checkout('author').sift({ edited, keeps: () => true, leftoversAmong: async () => [] }))
      .tree;
  };
  const tree = await write('src/a.txt', 'two\n');
  expect(await changed(tree)).toEqual(['src/a.txt']);
  expect(spy.mock.calls.map(([[command]]) => command)).toEqual(['update-index', 'write-tree']);
  expect([await author.snapshot(), await write('out', 'ignored\n')]).toEqual([tree, tree]);
  expect(await changed(await write('.gitignore', ''))).toEqual(['.gitignore', 'out', 'src/a.txt']);
  expect(await write('src/a.txt', 'one\n')).not.toBe(baseline.tree);
});
