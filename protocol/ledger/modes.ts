// All that differs between the two modes. The loop itself is written once, for an author and a challenger.
import type { Mode, SessionRequest } from '../api/request.ts';

export type Side = 'author' | 'challenger';
type Role = 'worker' | 'reviewer' | 'critic';

interface RoleRules {
  role: Role;
  /** Its name in the transcript's labels. */
  title: string;
  /** The first word of its headings. */
  heading: string;
  /** Whether it may change the files. */
  writes: boolean;
}

interface ModeRules {
  author: RoleRules;
  challenger: RoleRules;
  /** Of the ids that the challenger raises. */
  prefix: string;
  raises: 'findings' | 'critiques';
  /** The answer with which the author disputes an id. */
  dispute: string;
  /** Whether the checks run every round and must pass. Otherwise they run once, and are facts for both roles. */
  gatesOnChecks: boolean;
  /** Whether the session ends in a change that can be delivered. Otherwise it ends in a review of a fixed target. */
  delivers: boolean;
  /** The fields of a request that only this mode takes. */
  fields: (keyof SessionRequest)[];
}

export const MODES: Record<Mode, ModeRules> = {
  implement: {
    author: { role: 'worker', title: 'Work agent', heading: 'WORK', writes: true },
    challenger: { role: 'reviewer', title: 'Review agent', heading: 'REVIEW', writes: false },
    prefix: 'R',
    raises: 'findings',
    dispute: 'PUSHBACK',
    gatesOnChecks: true,
    delivers: true,
    fields: ['protect', 'deliver'],
  },
  review: {
    author: { role: 'reviewer', title: 'Main reviewer', heading: 'REVIEW', writes: false },
    challenger: { role: 'critic', title: 'Review critic', heading: 'CRITIQUE', writes: false },
    prefix: 'C',
    raises: 'critiques',
    dispute: 'DEFENDED',
    gatesOnChecks: false,
    delivers: false,
    fields: ['target'],
  },
};

export function takesField(mode: Mode, name: keyof SessionRequest): boolean {
  return MODES[mode].fields.includes(name) || !Object.values(MODES).some(({ fields }) => fields.includes(name));
}
