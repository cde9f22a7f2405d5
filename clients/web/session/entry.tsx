import type { JSX } from 'preact';
import type { ExchangeEntry } from '../../../protocol/api/session.ts';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { showControlCharacters } from '../format.ts';
import { Fold, Paged } from '../parts/lazy.tsx';
import { Badge, Text } from '../parts/text.tsx';

type Column = 'id' | 'badge' | 'code' | 'output' | 'claim' | 'text' | 'required' | 'aside';

const FINDING: Column[] = ['id', 'badge', 'code', 'claim', 'text', 'required', 'badge'];
/**
 * How to show each cell of a section's rows. It goes by the cell's place and never by its content, so no text can
 * dress itself as an id or a ruling. Whatever is not named here is text.
 */
const COLUMNS: Record<string, Column[]> = {
  findings: FINDING,
  review: FINDING,
  critiques: ['id', 'aside', 'claim', 'text', 'required'],
  responses: ['id', 'badge', 'text'],
  rulings: ['id', 'badge', 'text', 'aside'],
  userRulings: ['id', 'badge'],
  withdrawn: ['id'],
  closed: ['id', 'text'],
  proofs: ['id', 'aside', 'output'],
  relapses: ['id', 'output'],
  checks: ['code', 'badge', 'output'],
  namedChecks: ['code'],
  skipped: ['code', 'text'],
  answers: ['id', 'aside', 'text'],
  budget: ['aside', 'code'],
  amended: ['aside', 'code'],
  filesRead: ['code'],
  commands: ['code', 'aside'],
};
/** These are there to be looked up, and would drown out what was said. */
const FOLDED = ['proofs', 'namedChecks', 'filesRead', 'commands'];

export function EntryCard({ entry }: { entry: ExchangeEntry }): JSX.Element {
  const { side, label, verdict, summary, sections } = entry;
  const records = sections.filter(({ kind }) => FOLDED.includes(kind));
  return (
    <article class="entry" data-side={side} aria-label={label}>
      <header>
        <h2>{label}</h2>
        {verdict && <Badge kind={verdict} />}
      </header>
      {summary && <Text>{summary}</Text>}
      {sections
        .filter((section) => !records.includes(section))
        .map((section) => (
          <div key={section.title} class="rows">
            {section.kind !== 'checks' && <h3>{section.title}</h3>}
            <Rows {...section} />
          </div>
        ))}
      {records.length > 0 && (
        <footer>
          {records.map((section) => (
            <Fold key={section.title} class="extra rows" summary={section.title}>
              {() => <Rows {...section} />}
            </Fold>
          ))}
        </footer>
      )}
    </article>
  );
}

function Rows({ kind, rows }: ExchangeEntry['sections'][number]): JSX.Element {
  return (
    <Paged items={rows} size={100}>
      {(cells) => <p class="cells">{cells.map((cell, at) => cell && cellOf(cell, COLUMNS[kind]?.[at] ?? 'text'))}</p>}
    </Paged>
  );
}

function cellOf(cell: string, column: Column): JSX.Element | null {
  switch (column) {
    case 'id':
      return <b class="id">{cell}</b>;
    case 'badge':
      return <Badge kind={cell} />;
    case 'code':
      return cell === '-' ? null : <code>{cell.split('\n').map(showControlCharacters).join('\n')}</code>;
    case 'output':
      return <code class="block">{asPlainText(cell)}</code>;
    default:
      return (
        <span class={`cell-${column}`}>
          <Text>{cell}</Text>
        </span>
      );
  }
}
