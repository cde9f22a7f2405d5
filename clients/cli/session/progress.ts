// Who is working, on what, for how long and at what cost.
import type { Session } from '../../../protocol/api/session.ts';
import { StatusLine } from '../terminal/status-line.ts';
import { dollars, duration, oneLine } from '../terminal/style.ts';

const BRIEF_MS = 3000;

/** At a terminal, a line that is kept up to date. In a log, a line for each turn that takes a while, and each outage. */
export class ProgressView {
  private readonly line = new StatusLine({ handlesSignals: true });
  private logged = '';

  update(session: Session): void {
    const { progress, round } = session;
    this.line.show(progressOf(session));
    if (this.line.isLive || !progress) return;
    const state = `${round} ${progress.who} ${progress.stalled && progress.doing}`;
    const isBrief = !progress.stalled && Date.now() - Date.parse(progress.since) < BRIEF_MS;
    if (isBrief || state === this.logged) return;
    console.error(`${progressOf(session)}\n`);
    this.logged = state;
  }

  hide(): void {
    this.line.hide();
  }
}

/** The activity comes last, because a narrow terminal cuts off the end of the line. */
export function progressOf({ progress, round, usage }: Session): string {
  if (!progress) return `Round ${round} · ${dollars(usage.usd)}`;
  const elapsed = duration(Date.now() - Date.parse(progress.since));
  return [`Round ${round}`, oneLine(progress.who), elapsed, dollars(usage.usd), oneLine(progress.doing)].join(' · ');
}

export function spendingOf({ usage, minutes }: Session): string {
  const calls = `${usage.requests} model ${usage.requests === 1 ? 'call' : 'calls'}`;
  return `${calls} · ${dollars(usage.usd)} · ${duration(minutes * 60_000)} at work`;
}
