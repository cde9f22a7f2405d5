// What is recorded of a session in order to score it.
import type { Finding, Session } from '../../protocol/api/session.ts';

/** The work as it stood at one moment. */
export interface Stage {
  sessionId: string;
  usd: number;
  /** In base 64. Empty in a review. */
  diff: string;
  findings: Finding[];
}

/** A session, with its work after the author's first report and at its end. */
export interface Sparring {
  session: Session;
  first: Stage;
  last: Stage;
}
