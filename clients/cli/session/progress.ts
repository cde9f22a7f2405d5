// Who is working, on what, for how long and at what cost.

import type { Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { columnsOf } from '../terminal/layout.ts';
import { StatusLine } from '../terminal/status-line.ts';
import { dollars, duration, oneLine } from '../terminal/style.ts';

const BRIEF_MS = 3000;
const DRAFT_MARGIN_COLUMNS = 12;

/** At a terminal, a line that is kept up to date. In a log, a line for each turn that takes a while, and each outage. */
export class ProgressView {
  private readonly line = new StatusLine({ handlesSignals: true });
  private logged = '';
  private status = '';
  private draft = '';

  get isLive(): boolean {
    return this.line.isLive;
  }

  /** While the user types a note, the line shows that. */
  showDraft(draft: string): void {
    const [before = '', after = ''] = asPlainText(draft).split('▏');
    const shown = [...before].slice(-(columnsOf(process.stderr) - DRAFT_MARGIN_COLUMNS)).join('');
    const wasTyping = this.draft !== '';
    this.draft = draft && `Note: ${shown}▏${after}`;
    if (draft || wasTyping) this.line.show(this.draft || this.status);
  }

  update(session: Session): void {
    const { progress, round } = session;
    this.status = progressOf(session);
    this.line.show(this.draft || this.status);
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

/** What will be checked, as soon as that is known. Whether it works follows, in the entry of the baseline run. */
export function planOf({ mode, checkCommands, foundChecks, progress }: Session): string | undefined {
  const listed = (commands: string[]): string => commands.map((command) => `- ${oneLine(command)}`).join('\n');
  if (checkCommands.length) return `Will check, first on the unchanged files:\n${listed(checkCommands)}`;
  if (foundChecks)
    return `Found in the project, and will check if it passes on the unchanged files:\n${listed(foundChecks)}`;
  // Until a role is at work, hubo.json may not have been read.
  if (!MODES[mode].delivers || !progress || progress.who === 'hubo') return undefined;
  return "No check is named, so Hubo tries the project's usual test command, if it finds one. --check names your own.";
}

export function spendingOf({ usage, minutes }: Session): string {
  const calls = `${usage.requests} model ${usage.requests === 1 ? 'call' : 'calls'}`;
  return `${calls} · ${dollars(usage.usd)} · ${duration(minutes * 60_000)} at work`;
}
