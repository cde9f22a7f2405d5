// What each way of starting a session is given, and what it returns.
import type { Baseline, Origin } from '../../protocol/repository/baseline.ts';
import type { Intake } from './committed-tree.ts';

export interface Beginning extends Pick<Intake, 'limits' | 'mayUse' | 'home' | 'signal'> {
  /** The session's folder, which is empty. */
  folder: string;
}

/** A baseline, less what is read from its trees. `head` is null unless a commit of just `tree` is at hand. */
export interface Start extends Pick<Baseline, 'tree' | 'startTree' | 'limitations'> {
  origin: Omit<Origin, 'head'>;
  head: string | null;
}
