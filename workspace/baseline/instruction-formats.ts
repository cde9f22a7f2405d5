// Where each host keeps a repository's instructions, and what its files can say about when they apply.
import { parse } from 'jsonc-parser';

/** Each pattern's group is the folder that the file governs. Within a folder, files are given in this order. */
const PLACES = [
  // Codex, Copilot, OpenCode, OpenClaw and Cursor.
  'AGENTS\\.md',
  // Claude Code.
  '\\.claude/CLAUDE\\.md',
  'CLAUDE\\.md',
  '\\.claude/rules/.+\\.md',
  // Copilot.
  '\\.github/copilot-instructions\\.md',
  '\\.github/instructions/.+\\.instructions\\.md',
  // Gemini CLI, Cursor, and the list of further files in OpenCode's settings.
  'GEMINI\\.md',
  '\\.cursorrules',
  '\\.cursor/rules/.+\\.mdc',
  'opencode\\.jsonc?',
  // One person's own rules come last, since they take precedence.
  'CLAUDE\\.local\\.md',
  'AGENTS\\.override\\.md',
].map((name) => new RegExp(`^(?:(.*?)/)??${name}$`, 'is'));

const ANY_PLACE = /(\.mdc?|\.cursorrules|opencode\.jsonc?)$/i;
const RULES_FOLDER = /(^|\/)\.(claude\/rules|cursor\/rules|github\/instructions)\//i;
const FRONT_MATTER = /^---\n([\s\S]*?)\n---(?:\n|$)/;

export interface Place {
  path: string;
  /** The folder that it governs. '' is the root. */
  folder: string;
}

/** The instruction files among these, from the root down. */
export function placesAmong(paths: string[]): Place[] {
  const candidates = paths.filter((path) => ANY_PLACE.test(path));
  const folders = new Map<string, string>();
  for (const place of PLACES) {
    for (const path of candidates) {
      const match = folders.has(path) ? null : place.exec(path);
      if (match) folders.set(path, match[1] ?? '');
    }
  }
  return [...folders]
    .map(([path, folder]) => ({ path, folder }))
    .sort((one, other) => one.folder.length - other.folder.length);
}

/** The patterns under `instructions` in OpenCode's settings. Undefined for any other file. */
export function listedPatterns(path: string, text: string): string[] | undefined {
  if (!/\.jsonc?$/i.test(path)) return undefined;
  const listed: unknown = parse(text)?.instructions;
  return Array.isArray(listed) ? listed.filter((pattern) => typeof pattern === 'string' && pattern) : [];
}

/** The patterns of the files that a rule is for. Empty if it is for all, and null if it is given only on request. */
export function patternsOf(path: string, text: string): string[] | null {
  if (!RULES_FOLDER.test(path)) return [];
  // Cursor writes `globs: *.ts`, which no YAML parser takes.
  const header = FRONT_MATTER.exec(text)?.[1] ?? '';
  if (/^alwaysApply:\s*true/m.test(header)) return [];
  const value = /^(?:paths|applyTo|globs):(.*(?:\n[ \t-].*)*)/m.exec(header)?.[1] ?? '';
  const items = value
    .replace(/\s#.*/g, '')
    .trim()
    .replace(/^\[(.*)\]$/s, '$1');
  const patterns = (items.match(/(?:\{[^}]*\}|[^,\n])+/g) ?? [])
    .map((item) => item.replace(/^\s*(- )?[\s"']*|[\s"']*$/g, ''))
    .filter(Boolean);
  if (patterns.some((pattern) => /^\*\*(\/\*)?$/.test(pattern))) return [];
  return patterns.length || !/\.mdc$/i.test(path) ? patterns : null;
}

/** The paths that follow an `@`, outside code. One that may end with the sentence's punctuation is given both ways. */
export function importsIn(text: string): string[] {
  const prose = text.replace(/^[ \t]*(```|~~~)[\s\S]*?(^[ \t]*\1|$(?![\s\S]))/gm, '').replace(/(`+)[^`\n]+\1/g, '');
  const named = [...prose.matchAll(/(?<=^|[\s(*])@((?:\\ |[^\s#])+)/g)].map(([, path = '']) =>
    path.replaceAll('\\ ', ' ').replaceAll('\\', '/'),
  );
  return [...new Set(named.flatMap((path) => [path, path.replace(/[.,;:!?)*]+$/, '')]))];
}
