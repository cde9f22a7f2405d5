import type { JSX } from 'preact';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';

/** Hubo's own sentences. They hold paths and commands, so backticks set code apart and nothing else is markup. */
export function Text({ children }: { children: string }): JSX.Element {
  const pieces = asPlainText(children.trim()).split(/`([^`\n]+)`/);
  return <span class="text">{pieces.map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</span>;
}

export function Badge({ kind, children }: { kind: string; children?: string }): JSX.Element {
  const word = kind.toLowerCase();
  return (
    <span class="badge" data-kind={word}>
      {children ?? word.replaceAll('_', ' ')}
    </span>
  );
}
