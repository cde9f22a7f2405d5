// Rows as the roles read them. A role has no table's head to look at, so each field carries its name.

type Row = string[];

/** A runaway stack trace says what it has to say at its two ends. */
const PROOF_END_CHARACTERS = 2000;

const FORMS: Record<string, (row: Row) => string> = {
  findings: findingText,
  review: findingText,
  critiques: critiqueText,
  unnumbered: (row) => (row.length > 5 ? findingText(row) : critiqueText(row)),
  responses: answerText,
  rulings: answerText,
  proofs: ([id, part, text = '']) => `${id} ${part}: ${part === 'output' ? withoutMiddle(text) : text}`,
};

/** `kind` is that of the rows' section. */
export function namedRowsText(kind: string, rows: Row[]): string {
  return rows.map(FORMS[kind] ?? ((row) => row.join(': '))).join('\n');
}

function withoutMiddle(output: string): string {
  if (output.length <= 3 * PROOF_END_CHARACTERS) return output;
  const [start, end] = [output.slice(0, PROOF_END_CHARACTERS), output.slice(-PROOF_END_CHARACTERS)];
  return `${start}\n[The middle is left out. The proof tool shows it.]\n${end}`.toWellFormed();
}

function findingText([id, severity, place, claim, evidence, required, proven]: Row): string {
  const facts = [severity, place !== '-' && place, proven].filter(Boolean).join(', ');
  return `${id} (${facts}): ${claim}\nEvidence: ${evidence}\nRequired: ${required}`;
}

function critiqueText([id, about, challenge, evidence, required]: Row): string {
  return `${id} (about ${about}): ${challenge}\nEvidence: ${evidence}\nRequired: ${required}`;
}

function answerText([id, answer, evidence, more]: Row): string {
  return `${id} ${answer}${more ? ` (${more})` : ''}: ${evidence}`;
}
