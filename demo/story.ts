// What the demo's two stories have in common.
import type { SessionRequest } from '../protocol/api/request.ts';
import type { ScriptedReply } from './replies.ts';
import type { RoleScript, ScriptOptions } from './scripted-model.ts';

export interface Story {
  request: SessionRequest & { task: string };
  uncommitted: Record<string, string>;
  roles: Pick<ScriptOptions, 'worker' | 'reviewer' | 'critic'>;
}

/** Hubo really runs it, and it really fails until the defect is fixed. */
const REFUND_PROOF = {
  command: 'node proof.mjs',
  files: [
    {
      path: 'proof.mjs',
      content: `import { split } from './split.mjs';
const sum = split(-100, 3).reduce((a, b) => a + b);
console.log('A refund of 100 pays out', -sum);
process.exit(sum === -100 ? 0 : 1);`,
    },
  ],
};

export const REFUND_FINDING = {
  location: { path: 'split.mjs', line: 4 },
  claim: 'The shares of a refund do not add up.',
  evidence: 'split(-100, 3) gives -34 three times, as -100 % 3 is negative.',
  requiredOutcome: 'The shares add up for negative totals too.',
  proof: REFUND_PROOF,
};

/**
 * A script that depends on which of two options the user took. It cannot follow other words: it then takes the first,
 * and `remark` says so.
 */
export function dependingOn(
  options: [string, string],
  replies: (tookSecond: boolean, remark: string) => ScriptedReply[],
): RoleScript {
  return (index, { prompt }) => {
    const told = prompt?.parts.filter(({ kind }) => kind !== 'reply').map(({ text }) => text) ?? [];
    const taken = options.findLastIndex((option) => told.some((text) => text.includes(option)));
    const remark = taken < 0 ? ` (A script cannot follow your own words, so it took "${options[0]}".)` : '';
    return replies(taken === 1, remark)[index];
  };
}
