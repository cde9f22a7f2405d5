import type { JSX } from 'preact';
import type { Mode } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { counted, firstLine } from '../format.ts';
import { StatusBadge } from '../parts/status.tsx';
import { sessionHref } from '../route.ts';
import { Text } from '../text/text.tsx';

export function Followed({ session: { id, title, status, repo } }: { session: Session }): JSX.Element {
  return (
    <section class="stack" aria-label="What it follows">
      <p>
        It follows{' '}
        <a href={sessionHref(id)}>
          <Text>{title}</Text>
        </a>
        , and goes on from that session's last files, with its settings and its reports.
      </p>
      <p class="facts">
        <StatusBadge status={status} />
        {repo && <span class="clip mono">{firstLine(repo)}</span>}
      </p>
    </section>
  );
}

/** Undefined if a task is needed. */
export function blankTaskMeaning(earlier: Session, mode: Mode): string | undefined {
  const wasChange = MODES[earlier.mode].delivers;
  if (!MODES[mode].delivers)
    return `If blank, ${wasChange ? "that session's change is reviewed against its task" : 'the same target is reviewed again'}.`;
  if (wasChange) return "If blank, the worker gets that session's task again.";
  const { length } = earlier.findings.filter(({ status }) => status === 'open');
  return length ? `If blank, the task is to fix that review's ${counted(length, 'open finding')}.` : undefined;
}
