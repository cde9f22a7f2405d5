// The account of an agreed session, as the terminal and a pull request have it, with the criteria.
import type { ComponentChildren, JSX } from 'preact';
import type { Result, Section, Session } from '../../../../protocol/api/session.ts';
import { MODES } from '../../../../protocol/ledger/modes.ts';
import { accountOf, fateOf } from '../../../../protocol/text/account.ts';
import { asPlainText } from '../../../../protocol/text/formats/transcript.ts';
import { api } from '../../connection.ts';
import { useLoaded } from '../../live.ts';
import { Problem, useAction } from '../../parts/action.tsx';
import { Paged } from '../../parts/lazy.tsx';
import { Inline, Markdown } from '../../text/markdown.tsx';
import { Text } from '../../text/text.tsx';
import { FileList } from '../diff/file-list.tsx';
import { Item } from '../ledger.tsx';

/** What Hubo measured stands beside what was said. */
const ASIDE = ['files', 'results', 'crossCheck', 'ran'];
const PAGE_ITEMS = 50;

interface Props {
  session: Session;
  onChange: () => void;
}

export function Account(props: Props): JSX.Element | null {
  const { id, result } = props.session;
  const { value: settings } = useLoaded((client) => client.settings(id));
  if (!result) return null;
  const sections = accountOf(props.session);
  const part = (section: Section): JSX.Element => (
    <Part key={section.kind} title={section.title}>
      {bodyOf(section, result, props)}
    </Part>
  );
  return (
    <div class="account">
      <div class="stack">
        <div class="card summary">
          <Markdown>{result.summary}</Markdown>
        </div>
        {!!settings?.criteria.length && (
          <Part title="Criteria that both roles were given">
            <List lines={settings.criteria} show={(line) => <Inline>{line}</Inline>} />
          </Part>
        )}
      </div>
      <div class="stack aside">
        {sections.filter(({ kind }) => ASIDE.includes(kind)).map(part)}
        {result.commitMessage && (
          <Part title="Commit message">
            <pre class="block">{asPlainText(result.commitMessage)}</pre>
          </Part>
        )}
      </div>
      <div class="stack">{sections.filter(({ kind }) => !ASIDE.includes(kind)).map(part)}</div>
    </div>
  );
}

function bodyOf({ kind, rows }: Section, result: Result, { session, onChange }: Props): ComponentChildren {
  const { id, mode, findings } = session;
  const lines = rows.map(([line = '']) => line);
  switch (kind) {
    case 'files':
      return <FileList sessionId={id} files={result.diffstat ?? result.files.map((path) => ({ path }))} size={20} />;
    case 'findings':
      return (
        <Paged items={findings.filter(({ status }) => status === 'open')} size={PAGE_ITEMS}>
          {(finding) => (
            <Item key={finding.id} item={finding} session={session} startsOpen>
              {!MODES[mode].delivers && <Dismiss sessionId={id} id={finding.id} onChange={onChange} />}
            </Item>
          )}
        </Paged>
      );
    case 'caught':
      return (
        <Paged items={findings.filter(({ status }) => status !== 'open')} size={PAGE_ITEMS}>
          {(finding) => <Item key={finding.id} item={finding} session={session} statusText={fateOf(finding)} />}
        </Paged>
      );
    default: {
      const isByRole = (line: string): boolean =>
        kind === 'remarks' || result.limitationDetails[result.limitations.indexOf(line)]?.kind === 'stated_by_role';
      return <List lines={lines} show={(line) => (isByRole(line) ? <Inline>{line}</Inline> : <Text>{line}</Text>)} />;
    }
  }
}

function Part({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="stack" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function List({ lines, show }: { lines: string[]; show: (line: string) => JSX.Element }): JSX.Element {
  return (
    <ul>
      {lines.map((line, at) => (
        <li key={at}>{show(line)}</li>
      ))}
    </ul>
  );
}

function Dismiss({ sessionId, id, onChange }: { sessionId: string; id: string; onChange: () => void }): JSX.Element {
  const action = useAction(onChange);
  const dismiss = (): void => {
    if (confirm(`Dismiss ${id}? It leaves the review for good.`)) action.run(() => api().dismiss(sessionId, [id]));
  };
  return (
    <div class="buttons" aria-busy={action.busy}>
      <button type="button" onClick={dismiss}>
        Dismiss {id}
      </button>
      <Problem error={action.error} />
    </div>
  );
}
