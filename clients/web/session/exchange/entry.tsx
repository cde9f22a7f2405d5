import type { JSX } from 'preact';
import type { Escalation, ExchangeEntry, Section } from '../../../../protocol/api/session.ts';
import { asPlainText } from '../../../../protocol/text/formats/transcript.ts';
import { showControlCharacters } from '../../format.ts';
import { Fold, Paged } from '../../parts/lazy.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { Output } from '../../text/output.tsx';
import { Badge, Text } from '../../text/text.tsx';
import { Pause, titleOf } from '../decision/pause.tsx';

type Column = 'id' | 'badge' | 'code' | 'output' | 'claim' | 'text' | 'evidence' | 'required' | 'aside' | 'plain';

const FINDING: Column[] = ['id', 'badge', 'code', 'claim', 'evidence', 'required', 'badge'];
/**
 * How to show each cell of a section's rows. It goes by the cell's place and never by its content, so no text can
 * dress itself as an id or a ruling. Whatever is not named here is text.
 */
const COLUMNS: Record<string, Column[]> = {
  findings: FINDING,
  review: FINDING,
  critiques: ['id', 'aside', 'claim', 'evidence', 'required'],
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
  answers: ['id', 'aside', 'plain'],
  commitMessage: ['output'],
  setup: ['code'],
  installs: ['code'],
  weakenings: ['code', 'output'],
  budget: ['aside', 'code'],
  amended: ['aside', 'code'],
  filesRead: ['code'],
  commands: ['code', 'aside'],
};
/** These are there to be looked up, and would drown out what was said. */
const FOLDED = ['proofs', 'answers', 'commitMessage', 'namedChecks', 'filesRead', 'commands'];

export function EntryCard({ entry }: { entry: ExchangeEntry }): JSX.Element {
  const { side, label, verdict, summary, sections } = entry;
  const isHubos = side === 'hubo';
  const Prose = isHubos ? Text : Markdown;
  const ranNothing = entry.content.kind === 'report' && !sections.some(({ kind }) => kind === 'commands');
  const records = sections.filter(({ kind }) => FOLDED.includes(kind));
  return (
    <article class="entry" data-side={side} aria-label={label}>
      <header>
        <h2>{label}</h2>
        {verdict && <Badge kind={verdict} />}
      </header>
      {summary && <Prose>{summary}</Prose>}
      {sections
        .filter((section) => !records.includes(section))
        .map((section) => (
          <div key={section.title} class="rows">
            {section.kind !== 'checks' && <h3>{section.title}</h3>}
            <Rows {...section} isHubos={isHubos} />
          </div>
        ))}
      {(records.length > 0 || ranNothing) && (
        <footer>
          {records.map((section) => (
            <Fold key={section.title} class="extra rows" summary={section.title}>
              {() => <Rows {...section} isHubos={isHubos} />}
            </Fold>
          ))}
          {ranNothing && <small>No command was run</small>}
        </footer>
      )}
    </article>
  );
}

export function PauseCard({ escalation }: { escalation: Escalation }): JSX.Element {
  const label = `Hubo · ${titleOf(escalation).toLowerCase()}`;
  return (
    <article class="entry" data-side="hubo" aria-label={label}>
      <header>
        <h2>{label}</h2>
      </header>
      <Pause escalation={escalation} />
    </article>
  );
}

function Rows({ kind, rows, isHubos }: Section & { isHubos: boolean }): JSX.Element {
  return (
    <Paged items={rows} size={100}>
      {(cells) => (
        <div class="cells">{cells.map((cell, at) => cell && cellOf(cell, COLUMNS[kind]?.[at] ?? 'text', isHubos))}</div>
      )}
    </Paged>
  );
}

/** What Hubo writes is no Markdown, and its evidence is what a command printed. */
function cellOf(cell: string, column: Column, isHubos: boolean): JSX.Element | null {
  if (column === 'id') return <b class="id">{cell}</b>;
  if (column === 'badge') return <Badge kind={cell} />;
  if (column === 'code')
    return cell === '-' ? null : <code>{cell.split('\n').map(showControlCharacters).join('\n')}</code>;
  // Such as the counts of a check's tests.
  if (column === 'output' && isHubos && /^.{0,40}$/.test(cell)) return <small>{asPlainText(cell)}</small>;
  const isOutput = column === 'output' || (isHubos && column === 'evidence');
  const Prose = isHubos || column === 'aside' || column === 'plain' ? Text : Markdown;
  return <div class={`cell-${column}`}>{isOutput ? <Output text={cell} /> : <Prose>{cell}</Prose>}</div>;
}
