// What each way of starting a session is given, and what it returns.
import type { Baseline, Origin } from '../../protocol/repository/baseline.ts';
import type { ImportContext } from './committed-tree.ts';

export interface StartContext extends Pick<ImportContext, 'limits' | 'mayUse' | 'home' | 'signal'> {
  /** The session's folder, which is empty. */
  folder: string;
}

/** A baseline without the parts that are read from its trees. `head` is null unless a commit of exactly `tree` exists. */
export interface Start extends Pick<Baseline, 'tree' | 'startTree' | 'limitations'> {
  origin: Omit<Origin, 'head'>;
  head: string | null;
}
