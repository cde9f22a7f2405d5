// What every conversation, and every new segment of one, begins with.

import type { SessionSpec } from '../../protocol/api/spec.ts';
import { isFromUser } from '../../protocol/ledger/exchange/exchange.ts';
import { checkCommands } from '../../protocol/ledger/ledger.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import { findingRow } from '../../protocol/text/entries.ts';
import { namedRowsText } from '../../protocol/text/named-rows.ts';
import { cut, latestWithin } from '../../protocol/text/shorten.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { engineOf } from '../conversation/engine-choice.ts';
import { attachmentsOf } from './attachments.ts';
import { openingInstructions } from './instructions.ts';
import { aboutTarget, usersRules } from './setting.ts';
import { surroundingsOf } from './surroundings.ts';
import { tagged, taggedEntry } from './tags.ts';

const EARLIER_REPORTS_CHARACTERS = 60_000;
const ONE_COMMIT =
  "Your commitMessage must cover the earlier sessions' changes too, if they made any: all become one commit.";

export async function openingOf(attempt: AgentAttempt, conversation: Conversation): Promise<string> {
  const { ledger, baseline, services } = attempt;
  const [{ task, target, overrides, earlier }, instructions] = await Promise.all([
    attempt.spec(),
    openingInstructions(attempt, conversation),
  ]);
  const list = (name: string, lines: string[]): string => (lines.length ? tagged(name, lines.join('\n')) : '');
  const room = Math.min(EARLIER_REPORTS_CHARACTERS, engineOf(attempt, conversation.state.side).contextTokens / 4);
  const parts = [
    tagged('task', task || 'Review the target.'),
    list('criteria', overrides.criteria ?? baseline.config.criteria ?? []),
    await attachmentsOf(attempt, engineOf(attempt, conversation.state.side).contextTokens),
    await services.redact(list('checks', checkCommands(ledger))),
    list('protected-paths', ledger.terms.protect),
    earlier && earlierSession(earlier, room),
    earlier && MODES[ledger.mode][conversation.state.side].writes && ONE_COMMIT,
    ...(await aboutTarget(attempt, target)),
    ...(await usersRules(attempt)),
    await surroundingsOf(attempt),
    instructions,
    baseline.layout && tagged('layout', baseline.layout),
  ];
  return parts.filter(Boolean).join('\n\n');
}

/** Every word of the user's, and as many of the last reports as there is room for. */
function earlierSession(
  { task, target, entries, findings }: NonNullable<SessionSpec['earlier']>,
  room: number,
): string {
  const kept = latestWithin(entries, room, (entry) => (isFromUser(entry) ? 0 : taggedEntry(entry).length));
  return [
    '<hubo-earlier-session about="this session follows it up; its ids are not open here">',
    tagged('task', task || 'Review the target.'),
    ...(target
      ? [tagged('work', cut(target, room), 'what it reviewed; your checkout has it only if it is a patch that applied')]
      : []),
    ...kept.map(taggedEntry),
    ...(findings.length
      ? [tagged('findings', namedRowsText('findings', findings.map(findingRow)), 'open when it ended')]
      : []),
    '</hubo-earlier-session>',
  ].join('\n');
}
