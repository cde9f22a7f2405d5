import type { BaselineEntry, StoredEntry } from '../../protocol/ledger/exchange/exchange.ts';
import { exchangeEntryOf } from '../../protocol/text/entries.ts';
import { namedRowsText } from '../../protocol/text/named-rows.ts';

/** Wraps text that Hubo did not write in a tag, which that text can neither close nor imitate. */
export function tagged(name: string, text: string, about?: string): string {
  const attribute = about ? ` about=${JSON.stringify(defused(about))}` : '';
  return `<hubo-${name}${attribute}>\n${defused(text).trimEnd()}\n</hubo-${name}>`;
}

function defused(text: string): string {
  return text.replace(/<(?=\/?hubo-)/gi, '&lt;');
}

/** What a role read and ran is left out. That is for the user, and the other role judges the work itself. */
export function taggedEntry(entry: StoredEntry): string {
  const { side, label, verdict, summary, sections } = exchangeEntryOf(entry);
  const shown = sections.filter(({ kind }) => kind !== 'filesRead' && kind !== 'commands');
  const parts = [
    verdict,
    summary,
    entry.kind === 'baseline' && aboutChecks(entry),
    ...shown.map(({ kind, title, rows }) => `${title}:\n${namedRowsText(kind, rows)}`),
  ];
  return tagged(side === 'user' ? 'user' : 'report', parts.filter(Boolean).join('\n\n'), label);
}

function aboutChecks({ checks, usualChecks }: BaselineEntry): string {
  const times = `Seconds taken: ${checks.map(({ seconds = 0 }) => Math.ceil(seconds)).join(', ')}.`;
  if (!usualChecks?.length) return times;
  const commands = usualChecks.map((command) => `\`${command}\``).join(' and ');
  return `${times} The checks may leave tests out: the project's usual command is ${commands}, which Hubo does not run.`;
}
