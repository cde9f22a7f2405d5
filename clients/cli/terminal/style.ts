// Colour and short forms. This file loads no library, because that would slow `hubo list`.
import { styleText } from 'node:util';
import type { Status } from '../../../protocol/api/session.ts';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';

export type Style = Parameters<typeof styleText>[0];

export const STATUS_STYLES: Record<Status, Style> = {
  running: 'cyan',
  waiting: 'yellow',
  agreed: 'green',
  cancelled: 'dim',
  failed: 'red',
};

/** Styles text for a terminal that wants colour: not a pipe, nor one with NO_COLOR. */
export function paint(stream: NodeJS.WriteStream, style: Style, text: string): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Untrusted text as one line, without control characters. */
export function oneLine(text: string): string {
  const MAX_LINE_CHARACTERS = 300;
  return asPlainText(text.trim().slice(0, MAX_LINE_CHARACTERS)).replace(/\s+/g, ' ').toWellFormed();
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
  return `${Math.floor(seconds / 86_400)}d`;
}

/** Also escapes the control characters that JSON.stringify leaves as they are, since a terminal would act on them. */
export function printJson(value: unknown): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(
    `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escaped)}\n`,
  );
}
