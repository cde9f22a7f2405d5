import type { JSX } from 'preact';
import type { ExchangeEntry } from '../../../protocol/api/session.ts';
import { asPlainText } from '../../../protocol/text/transcript.ts';
import { revealed } from '../format.ts';
import { Fold, Paged } from '../parts/lazy.tsx';
import { Badge, Text } from '../parts/text.tsx';

type Column = 'id' | 'badge' | 'code' | 'output' | 'claim' | 'text' | 'required' | 'aside';

const FINDING: Column[] = ['id', 'badge', 'code', 'claim', 'text', 'required', 'badge'];
/**
 * How to show each cell of a section's rows. It goes by the cell's place and never by its content, so no text can
 * dress itself as an id or a ruling. Whatever is not named here is text.
 */
const COLUMNS: Record<string, Column[]> = {
  Findings: FINDING,
  'Canonical review': FINDING,
  Critiques: ['id', 'aside', 'claim', 'text', 'required'],
  Responses: ['id', 'badge', 'text'],
  Rulings: ['id', 'badge', 'text', 'aside'],
  Withdrawn: ['id'],
  Closed: ['id', 'text'],
  Proofs: ['id', 'aside', 'output'],
  'Closed findings whose proofs fail again': ['id', 'output'],
  Checks: ['code', 'badge', 'output'],
  'Checks named': ['code'],
  Skipped: ['code', 'text'],
  Answers: ['id', 'aside', 'text'],
  Budget: ['aside', 'code'],
  Amended: ['aside', 'code'],
  'Files read': ['code'],
  'Commands run': ['code', 'aside'],
};
/** These are there to be looked up, and would drown out what was said. */
const FOLDED = ['Proofs', 'Checks named', 'Files read', 'Commands run'];

export function EntryCard({ entry }: { entry: ExchangeEntry }): JSX.Element {
  const { side, label, verdict, summary, sections } = entry;
  const records = sections.filter(({ title }) => FOLDED.includes(title));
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
            {section.title !== 'Checks' && <h3>{section.title}</h3>}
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

function Rows({ title, rows }: ExchangeEntry['sections'][number]): JSX.Element {
  return (
    <Paged items={rows} size={100}>
      {(cells) => <p class="cells">{cells.map((cell, at) => cell && cellOf(cell, COLUMNS[title]?.[at] ?? 'text'))}</p>}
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
      return cell === '-' ? null : <code>{cell.split('\n').map(revealed).join('\n')}</code>;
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
