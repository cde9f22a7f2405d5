import type { ExchangeEntry } from '../../protocol/api/session.ts';
import { TRAIL_TITLES } from '../../protocol/ledger/entries.ts';

/** Foreign text, word for word, in a tag that it can neither close nor imitate. */
export function tagged(name: string, text: string, about?: string): string {
  const attribute = about ? ` about=${JSON.stringify(defused(about))}` : '';
  return `<hubo-${name}${attribute}>\n${defused(text).trimEnd()}\n</hubo-${name}>`;
}

function defused(text: string): string {
  return text.replace(/<(?=\/?hubo-)/gi, '&lt;');
}

export function taggedEntry({ side, label, verdict, summary, sections }: ExchangeEntry): string {
  const shown = sections.filter(({ title }) => !TRAIL_TITLES.some((turnLog) => turnLog === title));
  const parts = [verdict, summary, ...shown.map(({ title, rows }) => `${title}:\n${rowsText(rows)}`)];
  return tagged(side === 'user' ? 'user' : 'report', parts.filter(Boolean).join('\n\n'), label);
}

export function rowsText(rows: string[][]): string {
  return rows.map((row) => row.join(' | ')).join('\n');
}
