import type { JSX } from 'preact';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';

/** What a user or a model wrote. Backticks set code apart, and nothing else in it is markup. */
export function Text({ children }: { children: string }): JSX.Element {
  const pieces = asPlainText(children.trim()).split(/(^```[\w+-]*\n(?:(?!```).*\n)+```$\n*|`[^`\n]+`)/m);
  return <span class="text">{pieces.map((piece, index) => (index % 2 ? codeOf(piece) : piece))}</span>;
}

export function Badge({ kind, children }: { kind: string; children?: string }): JSX.Element {
  const word = kind.toLowerCase();
  return (
    <span class="badge" data-kind={word}>
      {children ?? word.replaceAll('_', ' ')}
    </span>
  );
}

function codeOf(piece: string): JSX.Element {
  if (!piece.startsWith('```')) return <code>{piece.slice(1, -1)}</code>;
  return <code class="block">{piece.slice(piece.indexOf('\n') + 1, piece.lastIndexOf('\n```'))}</code>;
}
