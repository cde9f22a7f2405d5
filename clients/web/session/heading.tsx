import type { JSX } from 'preact';
import type { Session } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { api } from '../connection.ts';
import { firstLine, usd } from '../format.ts';
import { Problem, useAction } from '../parts/action.tsx';
import { Fold } from '../parts/lazy.tsx';
import { CurrentActivity, StatusBadge } from '../parts/status.tsx';
import { Text } from '../parts/text.tsx';

export function Heading({ session, onChange }: { session: Session; onChange: () => void }): JSX.Element {
  const { id, title, task, repo, status, round, usage, budget, progress, links } = session;
  const action = useAction(onChange);

  const cancel = (): void => {
    if (confirm('Cancel this session? The diff so far is kept.')) action.run(() => api().cancel(id));
  };
  const remove = (): void => {
    if (!confirm('Delete this session, with its exchange and its diff? A delivered branch stays.')) return;
    action.run(async () => {
      await api().delete(id);
      location.hash = '#/';
    });
  };

  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        <p class="facts">
          <span role="status">
            <StatusBadge status={status} />
          </span>
          {repo && <span class="clip mono">{firstLine(repo)}</span>}
          <span>round {round}</span>
          <span>
            {usd(usage.usd)}
            {budget.usd !== null && ` of ${usd(budget.usd)}`}
          </span>
          {status === 'running' && progress && <CurrentActivity progress={progress} />}
        </p>
      </div>
      <div class="buttons">
        <a class="button quiet" href={links.temporal} target="_blank" rel="noreferrer">
          Open in Temporal
        </a>
        <button type="button" class="quiet" disabled={action.busy} onClick={hasEnded(status) ? remove : cancel}>
          {hasEnded(status) ? 'Delete' : 'Cancel'}
        </button>
      </div>
      {task.trim().length > title.length && (
        <Fold class="extra" summary="The whole task">
          {() => <Text>{task}</Text>}
        </Fold>
      )}
      <Problem text={action.error} />
    </div>
  );
}
