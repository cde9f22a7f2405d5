// The user's branches and tags, which a session's checkouts share.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Mutex } from 'async-mutex';
import { isUrl } from '../../protocol/api/request.ts';
import type { Origin } from '../../protocol/repository/baseline.ts';
import { CannotBegin } from '../../service/errors.ts';
import type { GitStore } from '../git/git-store.ts';
import { cloneRefsFolder, copyRefs, type RefFiles, readRefs } from '../git/refs.ts';
import { openRepository, orNull } from '../git/repository.ts';
import { isUnreadable, retryBesideUser } from '../git/system/retry.ts';

export class CheckoutRefs {
  readonly objects: string;
  private readonly folder: string;
  private readonly mutex = new Mutex();
  private files: RefFiles | null | undefined;

  constructor(
    store: GitStore,
    private readonly origin: Origin,
  ) {
    const isClone = origin.location !== null && isUrl(origin.location);
    this.folder = isClone ? cloneRefsFolder(store) : join(store.folder, 'checkouts/refs');
    this.objects = join(this.folder, 'objects');
  }

  /** The first checkout copies them, so the session's start does not wait. Null if the repository is gone or broken. */
  load(store: GitStore): Promise<RefFiles | null> {
    return this.mutex.runExclusive(async () => {
      if (this.files !== undefined) return this.files;
      mkdirSync(this.objects, { recursive: true });
      this.files = readRefs(this.folder) ?? (await this.copy(store));
      return this.files;
    });
  }

  private async copy(store: GitStore): Promise<RefFiles | null> {
    const { location, history } = this.origin;
    if (!location || isUrl(location)) return null;
    const copy = async () =>
      copyRefs(store, await openRepository(location, store.signal), { folder: this.folder, history });
    return retryBesideUser(copy, isUnreadable).catch((error) => (error instanceof CannotBegin ? null : orNull(error)));
  }
}
