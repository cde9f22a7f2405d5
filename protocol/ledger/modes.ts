// All that differs between the two modes. The loop itself is written once, for an author and a challenger.
import type { Mode } from '../api/request.ts';

export type Side = 'author' | 'challenger';
type Role = 'worker' | 'reviewer' | 'critic';

interface Part {
  role: Role;
  /** Its name in the transcript's labels. */
  title: string;
  /** The first word of its headings. */
  heading: string;
  /** Whether it may change the files. */
  writes: boolean;
}

interface ModeRules {
  author: Part;
  challenger: Part;
  /** Of the ids that the challenger raises. */
  prefix: string;
  raises: 'findings' | 'critiques';
  /** The answer with which the author disputes an id. */
  dispute: string;
  runsChecks: boolean;
}

export const MODES: Record<Mode, ModeRules> = {
  implement: {
    author: { role: 'worker', title: 'Work agent', heading: 'WORK', writes: true },
    challenger: { role: 'reviewer', title: 'Review agent', heading: 'REVIEW', writes: false },
    prefix: 'R',
    raises: 'findings',
    dispute: 'PUSHBACK',
    runsChecks: true,
  },
  review: {
    author: { role: 'reviewer', title: 'Main reviewer', heading: 'REVIEW', writes: false },
    challenger: { role: 'critic', title: 'Review critic', heading: 'CRITIQUE', writes: false },
    prefix: 'C',
    raises: 'critiques',
    dispute: 'DEFENDED',
    runsChecks: false,
  },
};
