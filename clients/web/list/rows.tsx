import type { JSX } from 'preact';
import type { Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { counted, duration, firstLine, repoName, usd } from '../format.ts';
import { useNow } from '../live.ts';
import { CurrentActivity, StatusBadge } from '../parts/status.tsx';
import { sessionHref } from '../route.ts';
import { Inline } from '../text/markdown.tsx';
import { Text } from '../text/text.tsx';

export function Group({ title, sessions }: { title: string; sessions: Session[] }): JSX.Element {
  const now = useNow(30_000);
  return (
    <section class="group" aria-label={title}>
      <h2>{title}</h2>
      <div class="card">
        {sessions.map((session) => (
          <a key={session.id} class="row" href={sessionHref(session.id)}>
            <b>
              <Text>{session.title}</Text>
            </b>
            <StatusBadge status={session.status} />
            <span class="clip muted">{latestOf(session)}</span>
            <span class="facts">
              {session.repo && <span class="clip">{repoName(session.repo)}</span>}
              <span>round {session.round}</span>
              <span>{usd(session.usage.usd)}</span>
              <span>{duration(now - Date.parse(session.createdAt))} ago</span>
            </span>
          </a>
        ))}
      </div>
    </section>
  );
}

function latestOf(session: Session): JSX.Element | string {
  const { mode, status, escalation, progress, failure, result, findings, applied } = session;
  if (escalation?.kind === 'question') return <Inline>{firstLine(escalation.question).replace(/^#+ /, '')}</Inline>;
  if (escalation?.kind === 'budget') return 'The budget is spent';
  if (escalation) return <Text>{firstLine(escalation.question)}</Text>;
  if (failure) return <Text>{firstLine(failure.message)}</Text>;
  if (status === 'running') return progress ? <CurrentActivity progress={progress} /> : 'Starting';
  const open = findings.filter((finding) => finding.status === 'open');
  const facts = [
    MODES[mode].delivers && result
      ? `${counted(result.files.length, 'file')} changed`
      : counted(open.length, 'open finding'),
    result?.limitations.length && counted(result.limitations.length, 'limitation'),
    applied && 'applied',
  ];
  return facts.filter(Boolean).join(', ');
}
