import type { StoredEntry } from '../../protocol/ledger/exchange/exchange.ts';
import { exchangeEntryOf } from '../../protocol/text/entries.ts';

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
  const times =
    entry.kind === 'baseline' &&
    `Seconds taken: ${entry.checks.map(({ seconds = 0 }) => Math.ceil(seconds)).join(', ')}.`;
  const parts = [verdict, summary, times, ...shown.map(({ title, rows }) => `${title}:\n${rowsText(rows)}`)];
  return tagged(side === 'user' ? 'user' : 'report', parts.filter(Boolean).join('\n\n'), label);
}

export function rowsText(rows: string[][]): string {
  return rows.map((row) => row.join(' | ')).join('\n');
}
