// Reads an entry of the exchange back from the titled rows of strings that version 0.1.0 stored.
import type { Document } from './documents.ts';

export interface OldEntry {
  side: 'author' | 'challenger' | 'hubo' | 'user';
  round: number;
  label: string;
  verdict: string | null;
  summary: string;
  sections: { title: string; rows: string[][] }[];
}

type RowsOf = (title: string) => string[][];

export function typedEntry(entry: OldEntry): Document {
  const { side, round, label, summary } = entry;
  const rows: RowsOf = (title) => entry.sections.find((section) => section.title === title)?.rows ?? [];
  const by = rows('By')[0]?.[0] ?? 'user';
  if (side === 'hubo') return checksEntry(round, rows);
  if (side !== 'user') return reportEntry(entry, rows);
  if (label === 'User · note') return { kind: 'note', round, by, text: summary };

  const [id, kind, question] = rows('Answers')[0] ?? [];
  const settings = (title: string): Document | undefined =>
    rows(title).length ? Object.fromEntries(rows(title).map(([name, json = '']) => [name, parsed(json)])) : undefined;
  return {
    kind: 'decision',
    round,
    by,
    answers: { id, kind, cause: question === undefined ? null : { kind: 'recorded', text: question } },
    text: summary || undefined,
    rulings: rows('Rulings').map(([ruled, ruling]) => ({ id: ruled, ruling })),
    budget: settings('Budget'),
    amend: settings('Amended'),
  };
}

function reportEntry({ side, round, label, verdict, summary }: OldEntry, rows: RowsOf): Document {
  const mode = /^(Work|Review) agent /.test(label) ? 'implement' : 'review';
  const isCritic = mode === 'review' && side === 'challenger';
  const [question] = rows('Question').flat();
  const unnumbered = rows('Not numbered, because of the question');
  return {
    kind: 'report',
    mode,
    side,
    round,
    summary,
    verdict,
    responses: rows('Responses').map(([id, disposition, evidence]) => ({ id, disposition, evidence })),
    rulings: rows('Rulings').map(([id, status, evidence, note]) => ({
      id,
      status,
      evidence,
      dropsProof: Boolean(note),
    })),
    withdrawn: rows('Withdrawn').flat(),
    findings: rows('Findings').map(finding),
    critiques: rows('Critiques').map(critique),
    review: rows('Canonical review').map(finding),
    proofs: proofs(rows('Proofs')),
    question:
      question === undefined
        ? null
        : {
            text: question,
            options: rows('Options').flat(),
            findings: isCritic ? [] : unnumbered.map(finding),
            critiques: isCritic ? unnumbered.map(critique) : [],
          },
    checks: rows('Checks named').flat(),
    skipped: rows('Skipped').map(([path, reason]) => ({ path, reason })),
    limitations: rows('Limitations').flat(),
    turnLog: {
      filesRead: rows('Files read').flat(),
      commands: rows('Commands run').map(([command, ending]) => ({ command, ending })),
    },
  };
}

function checksEntry(round: number, rows: RowsOf): Document {
  return {
    kind: 'checks',
    round,
    checks: rows('Checks').map(([command, outcome = '', tail = '']) => {
      const passed = outcome === 'passed';
      return { command, passed, ending: passed ? 'exit code 0' : outcome.slice('failed ('.length, -1), tail };
    }),
    findings: rows('Findings').map(finding),
    closed: rows('Closed').map(([id, evidence]) => ({ id, evidence })),
    relapses: rows('Closed findings whose proofs fail again').map(([id, output]) => ({ id, output })),
  };
}

function finding([id, severity, place = '', claim, evidence, requiredOutcome, proven]: string[]): Document {
  const colon = place.lastIndexOf(':');
  const location = colon < 0 ? null : { path: place.slice(0, colon), line: Number(place.slice(colon + 1)) };
  return { id, severity, location, claim, evidence, requiredOutcome, proven: Boolean(proven) };
}

function critique([id, about, challenge, evidence, requiredReconciliation]: string[]): Document {
  return { id, about, challenge, evidence, requiredReconciliation };
}

/** Each proof is a row for its command, a row for each file, and a row for its output. */
function proofs(rows: string[][]): Document[] {
  const all: Document[] = [];
  for (const [id, part = '', text] of rows) {
    if (part === 'command') all.push({ id, command: text, files: [] });
    const proof = all.at(-1) as Document;
    if (part === 'output') proof.output = text;
    else if (part !== 'command') proof.files.push({ path: part.slice('file '.length), content: text });
  }
  return all;
}

/** Redaction can have left a value that is no longer JSON. Its text is then kept as it is. */
function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
