import type { JSX } from 'preact';
import type { Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { api } from '../connection.ts';
import { counted } from '../format.ts';
import { Problem, useAction } from '../parts/action.tsx';
import { Paged } from '../parts/lazy.tsx';
import { Text } from '../parts/text.tsx';
import { Account } from './account.tsx';
import { Item } from './ledger.tsx';

/** How an ended session stands, and what the user can do with it. */
export function Outcome({ session, onChange }: { session: Session; onChange: () => void }): JSX.Element {
  const { id, mode, status, repo, result, failure, findings } = session;
  const action = useAction(onChange);
  const { delivers } = MODES[mode];
  const canApply = delivers && repo?.startsWith('/') && (result?.diffstat ?? result?.files)?.length !== 0;
  const review = !delivers && status === 'agreed' ? findings.filter((item) => item.status === 'open') : [];

  return (
    <section class="card notice" data-kind={result?.delivered === false ? 'waiting' : status} aria-label="Outcome">
      <h2>{headlineOf(session, review.length)}</h2>
      {failure && <Text>{failure.message}</Text>}
      {result?.summary && <Text>{result.summary}</Text>}
      {result?.branch && (
        <p>
          The change is on the branch <code>{result.branch}</code>.
        </p>
      )}
      {result?.applied && <p>It is applied to the working tree.</p>}
      <Paged items={review} size={50}>
        {(finding) => <Item key={finding.id} item={finding} mode={mode} />}
      </Paged>
      {result && <Account session={session} />}
      <Problem text={action.error} />
      {!failure && (
        <div class="buttons">
          {canApply && (
            <button
              type="button"
              class={status === 'agreed' && !result?.applied ? 'primary' : undefined}
              disabled={action.busy}
              onClick={() => action.run(() => api().apply(id))}
            >
              {result?.applied ? 'Apply again' : 'Apply to the working tree'}
            </button>
          )}
          {repo && (
            <a class="button" href={`#/new/${id}`}>
              Follow up
            </a>
          )}
          <button
            type="button"
            onClick={() => action.run(async () => save(`hubo-${id}.diff`, await api().diff(id, true)))}
          >
            Save the diff
          </button>
        </div>
      )}
    </section>
  );
}

function headlineOf({ mode, status, round, result }: Session, findings: number): string {
  if (status === 'failed') return 'The session could not begin';
  if (status === 'cancelled') return `Cancelled in round ${round}, with no agreement. The diff so far is kept.`;
  const agreed = `The ${MODES[mode].author.role} and the ${MODES[mode].challenger.role} agree`;
  if (!MODES[mode].delivers) return `${agreed} on ${findings ? counted(findings, 'finding') : 'no findings'}`;
  const undelivered = result?.delivered === false ? ', but it was not delivered as you asked' : '';
  return `${agreed} on a change to ${counted((result?.diffstat ?? result?.files)?.length ?? 0, 'file')}${undelivered}`;
}

function save(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
