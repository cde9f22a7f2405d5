// Reports and outcomes, laid out to be read at a terminal. A pipe gets the transcript's form.

import type { ExchangeEntry, Section, Session } from '../../../protocol/api/session.ts';
import { failureExcerpt } from '../../../protocol/text/failure-excerpt.ts';
import { asPlainText, entryText, outcomeText } from '../../../protocol/text/formats/transcript.ts';
import { print, truncate, widthOf } from './layout.ts';
import { oneLine } from './style.ts';

const MAX_COMMANDS = 12;

export function printEntry(stream: NodeJS.WriteStream, entry: ExchangeEntry): void {
  print(stream, `${stream.isTTY ? entryLayout(entry, widthOf(stream)) : entryText(entry, asPlainText)}\n`);
}

export function printOutcome(stream: NodeJS.WriteStream, session: Session): void {
  const layout = (section: Section): string => sectionLayout(section, widthOf(stream));
  print(stream, outcomeText(session, asPlainText, stream.isTTY ? layout : undefined));
}

export function entryLayout(entry: ExchangeEntry, columns: number): string {
  // The evidence of Hubo's own findings is a command's whole output.
  const shorten = entry.side === 'hubo' ? failureExcerpt : undefined;
  return entryText({ ...entry, heading: null }, asPlainText, (section) => sectionLayout(section, columns, shorten));
}

function sectionLayout(section: Section, columns: number, shorten = (evidence: string): string => evidence): string {
  const { kind, title, rows } = section;
  const blocks = (block: (row: string[]) => string): string => [`${title}:`, ...rows.map(block)].join('\n\n');
  const lines = (shown: string[]): string => [`${title}:`, ...shown].join('\n');
  /** One line that keeps its end, which says how the command ended. */
  const commandLine = (command = '', ending = ''): string =>
    `- ${truncate(oneLine(command), Math.max(columns - ending.length - 4, 10))}${ending && `: ${oneLine(ending)}`}`;

  switch (kind) {
    case 'findings':
    case 'review':
      return blocks(([id, severity, place, claim, evidence = '', required, proven]) =>
        block(
          [id, severity, place === '-' ? '' : place, proven],
          claim,
          labelled('Evidence', shorten(evidence)),
          labelled('Required', required),
        ),
      );
    case 'critiques':
      return blocks(([id, about, challenge, evidence, required]) =>
        block([id, `about ${about}`], challenge, labelled('Evidence', evidence), labelled('Required', required)),
      );
    case 'responses':
    case 'rulings':
      return blocks(([id, answer, evidence, more]) => block([id, answer, more], evidence));
    case 'relapses':
      return blocks(([id, output = '']) => block([id], failureExcerpt(output)));
    case 'proofs':
      return lines(
        rows.map(([id, part = '', text = '']) => {
          if (part === 'output') return indented(failureExcerpt(text));
          return commandLine(part.startsWith('file ') ? `${id} ${part}` : `${id} ${part}: ${text}`);
        }),
      );
    case 'checks':
      return lines(
        rows.map(([command, ending = '', detail = '']) => {
          if (ending !== 'passed')
            return [commandLine(command, ending), indented(failureExcerpt(detail))].filter(Boolean).join('\n');
          // Of a passing check, the counts are enough. Any other output takes several lines, and is left out.
          return commandLine(
            command,
            detail && !detail.includes('\n') && detail.length < columns / 2 ? `passed (${detail})` : ending,
          );
        }),
      );
    case 'commands':
    case 'namedChecks': {
      const earlier =
        rows.length > MAX_COMMANDS ? [`- (${rows.length - MAX_COMMANDS} earlier ones are in the transcript)`] : [];
      return lines([...earlier, ...rows.slice(-MAX_COMMANDS).map(([command, ending]) => commandLine(command, ending))]);
    }
    case 'filesRead':
      return truncate(`${title} (${rows.length}): ${oneLine(rows.join(', '))}`, columns);
    case 'commitMessage':
      return lines([indented(rows.join('\n'))]);
    default:
      return lines(rows.map((row) => `- ${asPlainText(row.join(': ')).trimEnd().replaceAll('\n', '\n  > ')}`));
  }
}

/** The heading begins with an id, and all that a model wrote is quoted below it. */
function block(heading: (string | undefined)[], ...texts: (string | undefined)[]): string {
  const line = heading.flatMap((part) => (part ? oneLine(part) : [])).join(' · ');
  return [line, ...texts.map((text) => indented(text ?? '')).filter(Boolean)].join('\n');
}

function labelled(label: string, text = ''): string {
  return text && `${label}:${text.includes('\n') ? '\n' : ' '}${text}`;
}

function indented(text: string): string {
  return text.trim() && asPlainText(text).trimEnd().replace(/^/gm, '  > ');
}
