import type { JSX } from 'preact';
import type { Progress, Status } from '../../../protocol/api/session.ts';
import { duration, firstLine } from '../format.ts';
import { useNow } from '../live.ts';
import { Badge } from '../text/text.tsx';

export function StatusBadge({ status }: { status: Status }): JSX.Element {
  return <Badge kind={status}>{status === 'waiting' ? 'needs you' : status}</Badge>;
}

/** Who is at work, on what, and for how long. */
export function CurrentActivity({ progress }: { progress: Progress }): JSX.Element {
  const now = useNow(1000);
  return (
    <span class="doing" data-stalled={progress.stalled}>
      <b>{progress.who}</b>
      <span class="clip">{firstLine(progress.doing)}</span>
      <span class="muted">{duration(now - Date.parse(progress.since))}</span>
    </span>
  );
}
