import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Session } from '../../../../protocol/api/session.ts';
import { MODES } from '../../../../protocol/ledger/modes.ts';
import { asMarkdown, outcomeText } from '../../../../protocol/text/formats/transcript.ts';
import { api } from '../../connection.ts';
import { counted } from '../../format.ts';
import { Problem, useAction } from '../../parts/action.tsx';
import { Text } from '../../text/text.tsx';
import { canFollowUp } from '../unsent.tsx';

/** How an ended session stands, and what the user can do with it. */
export function Outcome({ session, onChange }: { session: Session; onChange: () => void }): JSX.Element {
  const { id, mode, status, repo, result, failure, findings, hasChange, applied } = session;
  const action = useAction(onChange);
  const [isRepeat, setRepeat] = useState(false);
  const { delivers } = MODES[mode];
  const apply = (): Promise<void> =>
    api()
      .apply(id)
      .then(() => setRepeat(applied));
  const saver = (label: string, extension: string, load: () => Promise<Uint8Array | string>): JSX.Element => (
    <button type="button" onClick={() => action.run(async () => save(`hubo-${id}.${extension}`, await load()))}>
      {label}
    </button>
  );

  return (
    <section class="card notice" data-kind={result?.delivered === false ? 'waiting' : status} aria-label="Outcome">
      <h2>{headlineOf(session)}</h2>
      {failure && <Text>{failure.message}</Text>}
      {result?.branch && (
        <p>
          The change is on the branch <code>{result.branch}</code>. <code>hubo pr {id}</code> opens a pull request for
          it.
        </p>
      )}
      <p role="status">
        {applied && !action.busy && `It is applied to the working tree${isRepeat ? ' again' : ''}.`}
        {session.restoredEarlier && ' That also wrote earlier changes which had been undone.'}
      </p>
      <Problem error={action.error} />
      <div class="buttons" aria-busy={action.busy}>
        {delivers && hasChange && repo?.startsWith('/') && (
          <button
            type="button"
            class={status === 'agreed' && !applied ? 'primary' : undefined}
            onClick={() => action.run(apply)}
          >
            {applied ? 'Apply again' : 'Apply to the working tree'}
          </button>
        )}
        {canFollowUp(session) && (
          <a class="button" href={`#/new/${id}`}>
            Follow up
          </a>
        )}
        {hasChange && saver('Save the diff', 'diff', () => api().diff(id, true))}
        {!delivers && (result || findings.length > 0) && (
          <>
            {saver('Save the findings', 'md', async () => `${outcomeText(session, asMarkdown)}\n`)}
            {saver('Save as SARIF', 'sarif', () => api().sarif(id))}
          </>
        )}
      </div>
    </section>
  );
}

function headlineOf({ mode, status, round, result, findings, hasBegun, hasChange }: Session): string {
  const { author, challenger, delivers } = MODES[mode];
  if (status === 'failed') return 'The session could not begin';
  if (status === 'cancelled') {
    if (!hasBegun) return 'Cancelled before it began';
    const kept = hasChange ? ' The diff so far is kept.' : ' Nothing had been changed.';
    return `Cancelled in round ${round}, with no agreement.${delivers ? kept : ''}`;
  }
  const agreed = `The ${author.role} and the ${challenger.role} agree`;
  const { length } = findings.filter((finding) => finding.status === 'open');
  if (!delivers) return `${agreed} on ${length ? counted(length, 'finding') : 'no findings'}`;
  const undelivered = result?.delivered === false ? ', but it was not delivered as you asked' : '';
  return `${agreed} on a change to ${counted((result?.diffstat ?? result?.files)?.length ?? 0, 'file')}${undelivered}`;
}

function save(name: string, content: Uint8Array | string): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
