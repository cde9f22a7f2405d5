// The `.git` in a checkout, which is there for the role's own `git diff` and `git log`. Hubo never runs git on it.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import { type GitStore, gitConfig, NO_CONVERSION, writeGitDir } from '../git/git-store.ts';
import { escapeGlob } from '../git/paths.ts';
import { hasContent, isAccessibleFolder, remove, statOf, waitForAll } from '../git/system/disk.ts';
import { copyIndex, differences, editIndex, writeCommit } from '../git/trees.ts';
import type { CheckoutFiles } from './checkout-files.ts';
import type { CheckoutRefs } from './checkout-refs.ts';

/** `git diff` shows a new file only if it is marked, and `git stash` takes it only if it is staged. */
export type NewFileMark = 'marked' | 'staged';

export class CheckoutGit {
  /** The new files that were last written to its index. */
  private shownFiles: string | null = null;

  constructor(
    private readonly baseline: Baseline,
    private readonly refs: CheckoutRefs,
    /** Whether the change is committed, as in a clone of the branch. */
    private readonly isCommitted = false,
  ) {}

  /** Whether it still works, and has the baseline as its `HEAD`. */
  isIntact({ root, store }: CheckoutFiles): boolean {
    const gitDir = join(root, '.git');
    return (
      isAccessibleFolder(gitDir) &&
      hasContent(join(gitDir, 'HEAD'), `${this.baseline.origin.head}\n`) &&
      hasContent(join(gitDir, 'objects/info/alternates'), this.alternates(store)) &&
      !statOf(join(gitDir, 'index.lock'))
    );
  }

  async renew({ root, store, dependencies }: CheckoutFiles): Promise<void> {
    const { head, settings } = this.baseline.origin;
    const gitDir = join(root, '.git');
    this.shownFiles = null;
    const [refs] = await waitForAll(this.refs.load(store), remove(gitDir));
    const { 'packed-refs': packedRefs = '', ...otherRefFiles } = refs ?? {};
    writeGitDir(gitDir, {
      config: `${gitConfig(store.format, ['bare = false'])}[user]\nname = Hubo\nemail = hubo@localhost\n[gc]\nauto = 0\n`,
      'objects/info/alternates': this.alternates(store),
      'info/attributes': NO_CONVERSION,
      'info/exclude': settings.excludes + dependencies.map((path) => `/${escapeGlob(path)}\n`).join(''),
      ...otherRefFiles,
      ...(!refs && existsSync(store.shallowFile) && { shallow: readFileSync(store.shallowFile, 'utf8') }),
      HEAD: `${head}\n`,
    });
    writeFileSync(join(gitDir, 'packed-refs'), packedRefs, 'latin1');
  }

  private async commit({ root, store }: CheckoutFiles, tree: string): Promise<void> {
    const signature = {
      name: 'Hubo',
      email: 'hubo@localhost',
      message: 'The change',
      epochSeconds: Math.floor(Date.now() / 1000),
    };
    const commit = await writeCommit(store, tree, this.baseline.origin.head, signature);
    // A set-up command may have left a link there.
    await remove(join(root, '.git/HEAD'));
    writeFileSync(join(root, '.git/HEAD'), `${commit}\n`);
  }

  private alternates(store: GitStore): string {
    return `${store.objects}\n${this.refs.objects}\n`;
  }

  /** Adds the new files of `tree` to its index. `indexed` is the tree of Hubo's own index. */
  async showNewFiles(files: CheckoutFiles, tree: string, indexed: string, as: NewFileMark = 'marked'): Promise<void> {
    const { store, root } = files;
    if (!isAccessibleFolder(join(root, '.git'))) await this.renew(files);
    const added = (await differences(store, this.baseline.tree, tree)).filter(({ before }) => !before);
    const newFiles = added.map(({ path }) => `${as} ${path}`).join('\0');
    if (newFiles === this.shownFiles) return;

    await store.withTemporary(async (index) => {
      // The copy spares the role's git from reading every file.
      copyIndex(files.index, index);
      const call = { index, workTree: root };
      if (indexed !== tree) await store.git(['read-tree', '--reset', tree], call);
      if (tree !== this.baseline.tree && this.isCommitted) await this.commit(files, tree);
      else if (tree !== this.baseline.tree)
        await store.git(['reset', '--quiet', '--intent-to-add', this.baseline.tree, '--', '.'], call);
      if (as === 'staged') await editIndex(store, call, added);
      const destination = join(root, '.git/index');
      if (statOf(destination)?.isDirectory()) await remove(destination);
      renameSync(index, destination);
    });
    this.shownFiles = newFiles;
  }
}
