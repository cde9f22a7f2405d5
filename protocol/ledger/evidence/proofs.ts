// Which proofs a report obliges Hubo to run, and what their outcome means for it.
import { type CheckRun, type Item, itemOf, type Ledger } from '../ledger.ts';
import type { Proof, Report } from '../reports.ts';

export interface ProofTest {
  /** The id, or the place in the report of a finding that has none yet. */
  name: string;
  proof: Proof;
  tree: string;
  must: 'fail' | 'pass';
}

const SHELL_COULD_NOT_RUN = [126, 127];

export function proofTestsOf(ledger: Ledger, report: Report, tree: string): ProofTest[] {
  const proofTests: ProofTest[] = [];
  const add = (name: string, proof: Proof | null | undefined, must: ProofTest['must'], on = tree): void => {
    if (proof) proofTests.push({ name, proof, must, tree: on });
  };
  report.findings.forEach(({ id, proof }, index) => {
    add(id ?? `findings[${index}]`, proof, 'fail');
  });
  for (const { id, disposition } of report.responses) {
    if (disposition === 'FIXED') add(id, itemOf(ledger, id)?.proof, 'pass');
  }
  for (const { id, status, proof } of report.rulings) {
    const item = itemOf(ledger, id);
    if (status === 'OPEN') add(id, proof, 'fail');
    if (status !== 'CLOSED') continue;
    // A replacement that never failed would close anything, so it must fail where the defect was last seen.
    add(id, proof, 'fail', item?.tree);
    add(id, proof === undefined ? item?.proof : proof, 'pass');
  }
  return proofTests;
}

export function proofRefusal(
  { name, must, tree }: ProofTest,
  run: Pick<CheckRun, 'passed' | 'exitCode' | 'ending' | 'output'> & { timedOut: boolean },
  latestTree: string,
): string | undefined {
  const outcome = `(${run.ending}):\n${run.output}`;
  if (must === 'pass') {
    return run.passed ? undefined : `${name} is not fixed, because its proof still fails ${outcome}`;
  }
  const where = tree === latestTree ? '' : ' on the files as they were before the fix';
  if (run.passed)
    return `The proof of ${name} passes${where}, so it shows no defect. It must exit non-zero${where && ' there'} ${outcome}`;
  const didNotRun = run.timedOut || SHELL_COULD_NOT_RUN.includes(run.exitCode ?? 0);
  return didNotRun ? `The proof of ${name} did not run to its end, so it shows nothing ${outcome}` : undefined;
}

/** The closed findings whose proofs are run again, in case a later change brought the defect back. */
export function provenAndClosed(ledger: Ledger): (Item & { proof: Proof })[] {
  return ledger.items.flatMap((item) =>
    item.status === 'closed' && item.proof ? [{ ...item, proof: item.proof }] : [],
  );
}
