import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commit, emptyRepo, filesOf, git, scratch } from '../support/repo.ts';
import { begin } from './sessions.ts';

// Few names, so that files, folders and links keep taking each other's place.
const edit = fc.record({
  steps: fc.array(fc.constantFrom('a', 'b', 'é *'), { minLength: 1, maxLength: 3 }),
  kind: fc.constantFrom('file', 'script', 'link', 'outward link', 'nothing'),
  content: fc.constantFrom('', '1', '2', '1\r\n', '\0'),
});
const edits = fc.array(edit, { minLength: 1, maxLength: 5 });

function carryOut(root, outside, list) {
  for (const { steps, kind, content } of list) {
    let path = root;
    for (const step of steps) {
      if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
        fs.rmSync(path, { force: true });
        fs.mkdirSync(path);
      }
      path = join(path, step);
    }
    fs.rmSync(path, { force: true, recursive: true });
    if (kind.endsWith('link')) fs.symlinkSync(kind === 'link' ? 'b' : outside, path);
    else if (kind !== 'nothing') fs.writeFileSync(path, content, { mode: kind === 'script' ? 0o755 : 0o644 });
  }
}

test('whatever the user and the worker did, every checkout, the branch and apply agree on the files', async () => {
  const outside = scratch();
  const property = fc.asyncProperty(
    edits,
    edits,
    fc.array(edits, { minLength: 2, maxLength: 3 }),
    async (committed, uncommitted, turns) => {
      const repo = emptyRepo();
      carryOut(repo, outside, committed);
      carryOut(commit(repo), outside, uncommitted);
      // Untracked files stay off the branch, which would then differ from the snapshot.
      git(repo, 'add', '--all');
      const session = await begin(repo);
      const { author, referee } = session;
      let tree = session.baseline.tree;
      let files = filesOf(repo);
      await author.prepare();
      for (const turn of turns) {
        carryOut(author.root, outside, turn);
        await author.prepare({ tree });
        expect(filesOf(author.root)).toEqual(files);
        carryOut(author.root, outside, turn);
        [files, tree] = [filesOf(author.root), await author.snapshot()];
        await referee.prepare({ tree });
        expect(filesOf(referee.root)).toEqual(files);
        carryOut(referee.root, outside, committed);
      }
      expect(await session.apply(tree)).toBeNull();
      expect([filesOf(repo), filesOf(outside)]).toEqual([files, {}]);
      const { branch } = tree === session.baseline.tree ? { branch: 'HEAD' } : await session.deliver(tree);
      expect(git(commit(repo), 'rev-parse', 'HEAD^{tree}', `${branch}^{tree}`)).toBe(`${tree}\n${tree}`);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 15, endOnFailure: true });
});
