// Works out from the sandbox program's message why the sandbox would not start.
import type { SandboxProblem } from '../protocol/repository/blocks.ts';
import { SANDBOX_REMEDIES } from '../protocol/text/repository/blocks.ts';
import { Blocked } from '../service/errors.ts';

const SYMPTOMS: [symptom: RegExp, problem: SandboxProblem][] = [
  [/bwrap: (?:not found|No such file)/, 'not_installed'],
  [/nsenter: (?:not found|No such file)/, 'no_nsenter'],
  [/uid map|RTM_NEWADDR/, 'apparmor'],
  [/namespace|mount proc|pivot_root|make \/ slave/, 'no_user_namespaces'],
];

export class NoSandbox extends Blocked {
  readonly problem: SandboxProblem;
  readonly remedy: string;

  /** `symptom` is the sandbox program's own message. */
  constructor(readonly symptom: string) {
    const problem = SYMPTOMS.find(([pattern]) => pattern.test(symptom))?.[1] ?? 'unknown';
    super({ kind: 'no_sandbox', problem, symptom });
    this.problem = problem;
    this.remedy = SANDBOX_REMEDIES[problem];
  }
}
