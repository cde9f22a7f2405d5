// Markdown for Temporal's Web UI. Foreign text stands in code spans, where it stays text.
import type { Session } from '../../api/session.ts';
import { SEARCH_ATTRIBUTES } from '../../workflow.ts';
import { cut, oneLine } from '../shorten.ts';
import { asPlainText } from './transcript.ts';

/** Temporal refuses to start a workflow whose details are over 20 KB. */
const MAX_TASK_CHARACTERS = 1500;
/** On PostgreSQL, a keyword has at most 255 characters. */
const MAX_NAME_CHARACTERS = 100;

/** For someone who comes upon the session in Temporal's Web UI. */
const GUIDE = `Two agents take turns on this session until they agree.

- **Timeline** lists each turn and check. A turn is a child workflow, which lists its model calls.
- **Current Details** says what is happening, what is open, and how to answer when the session waits for you.
- **Request Cancellation** stops it, and keeps the diff so far.

The reports and the diff are not kept in Temporal. \`hubo web\` prints a link to them.`;

/** The texts must be redacted already. */
export function workflowLabels({ title, task, repo }: Pick<Session, 'title' | 'task' | 'repo'>): {
  staticSummary: string;
  staticDetails: string;
} {
  const parts = [
    task && `**Task**\n\n${quoted(cut(task, MAX_TASK_CHARACTERS))}`,
    repo && `**Repository** ${quoted(oneLine(repo))}`,
    GUIDE,
  ];
  return { staticSummary: `Hubo · ${quoted(title)}`, staticDetails: parts.filter(Boolean).join('\n\n') };
}

type Attribute = (typeof SEARCH_ATTRIBUTES)[keyof typeof SEARCH_ATTRIBUTES];

/** The cells of a new workflow's row in the list. The texts must be redacted already. */
export function listedAs({ title, repo }: Pick<Session, 'title' | 'repo'>): { key: Attribute; value: string }[] {
  const name = oneLine(asPlainText(repo?.split('/').findLast(Boolean) ?? '-'), MAX_NAME_CHARACTERS);
  return [
    { key: SEARCH_ATTRIBUTES.title, value: title },
    { key: SEARCH_ATTRIBUTES.repository, value: name },
    { key: SEARCH_ATTRIBUTES.state, value: 'running' satisfies Session['status'] },
  ];
}

/** A span for each line, since the Web UI wraps those in its narrow column, and cuts off the lines of a code block. */
export function quoted(text: string): string {
  const span = (line: string): string => {
    const fence = '`'.repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)));
    return `${fence} ${line} ${fence}`;
  };
  const lines = asPlainText(text).split('\n');
  // Only Hubo's own words begin a line of a stalemate, and Markdown would drop the spaces that show this.
  return lines.flatMap((line) => (line.trim() ? span(line.replace(/^ +/, '… ')) : [])).join('\n\n');
}
