// The open findings as SARIF 2.1.0, with all that GitHub code scanning requires of an upload.
import type { Finding, Session } from '../../api/session.ts';
import type { Severity } from '../../ledger/reports.ts';

const LEVELS: Record<Severity, string> = { critical: 'error', high: 'error', medium: 'warning', low: 'note' };
const MEANINGS: Record<Severity, string> = {
  critical: 'Data loss, a security hole, or the main function broken.',
  high: 'A wrong result or a missed requirement in ordinary use.',
  medium: 'A wrong result in an unusual case, or a real burden on maintenance.',
  low: 'A small defect that is still worth fixing.',
};
const SEVERITIES = Object.keys(LEVELS) as Severity[];

export function sarifOf(session: Session): object {
  const rules = SEVERITIES.map((severity) => ({
    id: `hubo/${severity}`,
    name: `${severity}Finding`,
    shortDescription: { text: `A finding of ${severity} severity` },
    fullDescription: { text: MEANINGS[severity] },
    help: { text: 'Each result gives its claim, its evidence and the outcome that it requires.' },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const run = {
    tool: { driver: { name: 'Hubo', rules } },
    // Without this, a review that never finished would pass for a clean one.
    invocations: [{ executionSuccessful: session.status === 'agreed' }],
    results: session.findings.filter(({ status }) => status === 'open').map(resultOf),
  };
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
}

function resultOf({ id, severity, location, claim, evidence, requiredOutcome, proven }: Finding): object {
  const text = `${claim}\n\nEvidence: ${evidence}\n\nRequired outcome: ${requiredOutcome}`;
  // Code scanning refuses a result with no location, so one about the whole change stands at the root.
  const uri = location ? location.path.toWellFormed().split('/').map(encodeURIComponent).join('/') : '.';
  const line = Math.max(location?.line ?? 1, 1);
  const region = { startLine: line, startColumn: 1, endLine: line, endColumn: 1 };
  return {
    ruleId: `hubo/${severity}`,
    ruleIndex: SEVERITIES.indexOf(severity),
    level: LEVELS[severity],
    // In a SARIF message, `[text](target)` is a link and `{0}` is a placeholder.
    message: { text: text.replace(/\[([^[\]]*)\](?=\()/g, '\\[$1\\]').replace(/\{\d+\}/g, '{$&}') },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
    properties: { id, severity, proven },
  };
}
