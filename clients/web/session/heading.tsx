import type { JSX } from 'preact';
import type { Session } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { api } from '../connection.ts';
import { forgetDraftsOf } from '../drafts.ts';
import { firstLine, usd } from '../format.ts';
import { Problem, useAction } from '../parts/action.tsx';
import { Fold } from '../parts/lazy.tsx';
import { CurrentActivity, StatusBadge } from '../parts/status.tsx';
import { sessionHref } from '../route.ts';
import { Markdown } from '../text/markdown.tsx';
import { Text } from '../text/text.tsx';

export function Heading({ session, onChange }: { session: Session; onChange: () => void }): JSX.Element {
  const { id, title, task, repo, status, round, usage, budget, progress, links, from, github } = session;
  const action = useAction(onChange);

  const cancel = (): void => {
    if (confirm('Cancel this session? The diff so far is kept.')) action.run(() => api().cancel(id));
  };
  const remove = (): void => {
    if (!confirm('Delete this session, with its exchange and its diff? A delivered branch stays.')) return;
    action.run(async () => {
      await api().delete(id);
      forgetDraftsOf(id);
      location.hash = '#/';
    });
  };

  return (
    <div class="heading">
      <div>
        <h1>
          <Text>{title}</Text>
        </h1>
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
          {from && <a href={sessionHref(from)}>follows {from}</a>}
          {github && (
            <a href={github.url} target="_blank" rel="noreferrer">
              {github.url.replace(/^https?:\/\//, '')}
            </a>
          )}
          {status === 'running' && progress && <CurrentActivity progress={progress} />}
        </p>
      </div>
      <div class="buttons" aria-busy={action.busy}>
        <a class="button quiet" href={links.temporal} target="_blank" rel="noreferrer">
          Open in Temporal
        </a>
        <button type="button" class="quiet" onClick={hasEnded(status) ? remove : cancel}>
          {hasEnded(status) ? 'Delete' : 'Cancel'}
        </button>
      </div>
      {task.trim().length > title.length && (
        <Fold class="extra" summary="The whole task">
          {() => (
            <div class="card summary">
              <h2 class="unseen">Task</h2>
              <Markdown>{task}</Markdown>
            </div>
          )}
        </Fold>
      )}
      <Problem error={action.error} />
    </div>
  );
}
