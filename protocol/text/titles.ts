// The one line that tells a session from the others.

import type { Mode, Target } from '../api/request.ts';
import { MODES } from '../ledger/modes.ts';
import { asPlainText } from './formats/transcript.ts';
import { oneLine } from './shorten.ts';

const MAX_TITLE_CHARACTERS = 100;
const MAX_TARGET_CHARACTERS = 50;
const MAX_READ_CHARACTERS = 10_000;
/** A shorter heading, such as "Background", names a section and not the task. */
const MIN_HEADING_WORDS = 3;
/** The longer headings of the usual templates for issues. */
const TEMPLATE_HEADING =
  /^(describe the|steps to|how to reproduce|what (is|are|did|do|does|should|happened|needs)|is (your|there|this)|(expected|actual|current) |(background|context|summary|description|problem|motivation)( and | & |\/))/i;

interface Subject {
  mode: Mode;
  task: string;
  target?: Target;
  earlier?: { id: string };
}

/** Its texts must be redacted already, since half a secret can no longer be recognised. */
export function titleOf({ mode, task, target, earlier }: Subject): string {
  const gist = gistOf(task);
  if (MODES[mode].delivers) return oneLine(gist || 'Untitled', MAX_TITLE_CHARACTERS);
  const name = target ? targetName(target) : earlier ? `session ${earlier.id}` : 'the uncommitted changes';
  const review = `Review of ${oneLine(asPlainText(name), MAX_TARGET_CHARACTERS)}`;
  return oneLine(gist ? `${review}: ${gist}` : review, MAX_TITLE_CHARACTERS);
}

function targetName(target: Target): string {
  if ('base' in target) return `${target.base}...${target.head ?? 'HEAD'}`;
  if ('commit' in target) return `commit ${target.commit.replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, '$1')}`;
  if ('staged' in target) return 'the staged changes';
  if ('paths' in target) return target.paths.join(', ');
  if ('text' in target) return `"${gistOf(target.text)}"`;
  const paths = [...target.patch.matchAll(/^(?:\+\+\+|---) (?:[ab]\/)?(?!\/dev\/null)([^\t\r\n]+)/gm)];
  return paths.length ? `a patch to ${[...new Set(paths.map(([, path]) => path))].join(', ')}` : 'a patch';
}

/** The first line that says something of its own. */
function gistOf(text: string): string {
  const start = asPlainText(text.trimStart().slice(0, MAX_READ_CHARACTERS));
  const lines = start
    .replace(/^---\n[\s\S]*?\n---\n/, (header) => `${/^title:.*/m.exec(header)?.[0] ?? ''}\n`)
    .replace(/<!--[\s\S]*?(-->|$)|^(```|~~~)[\s\S]*?^\2/gm, '')
    .replace(/^(.+)\n(=+|-{3,})$/gm, '# $1')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const telling = lines.filter((line, at) => !isLabel(line, at)).map(withoutMarkup);
  const [first, second] = telling.length ? telling : lines.map(withoutMarkup);
  if (first === undefined) return start;
  return second && /[:：,]$/.test(first) ? `${first} ${second}` : first;
}

function isLabel(line: string, at: number): boolean {
  const words = withoutMarkup(line);
  const isShort = words.split(/\s+/).length < MIN_HEADING_WORDS;
  if (/^(#{1,6}\s|\*\*[^*]+\*\*:?$)/.test(line)) return at > 0 || isShort || TEMPLATE_HEADING.test(words);
  return isShort && /[:：,]$/.test(words);
}

function withoutMarkup(line: string): string {
  return line
    .replace(/^(#{1,6}\s+|>\s*|[-*+]\s+(\[[ x]\]\s+)?|title:\s*)+|\s#+$/gi, '')
    .replace(/\*\*(\S[^*]*)\*\*/g, '$1');
}
