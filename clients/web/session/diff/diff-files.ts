// A unified diff as the page lays it out: files of numbered lines.
import { parsePatch, type StructuredPatch } from 'diff';
import { linesOf as textLines } from '../../../../protocol/excerpts.ts';

export interface DiffLine {
  /** `named` is the line of an excerpt that its finding is about. */
  kind: 'added' | 'removed' | 'same' | 'hunk' | 'named';
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  path: string;
  oldPath: string;
  /** For its colours, where its path does not tell. */
  language?: string;
  /** Such as "new" or "renamed from a.txt". */
  remarks: string[];
  isDeleted: boolean;
  /** It is shown as it is, and not as a change. */
  isWhole?: boolean;
  lines: DiffLine[];
  added: number;
  removed: number;
}

/** Empty for what is no well-formed diff, as a pasted patch may be. */
export function diffFiles(text: string): DiffFile[] {
  try {
    return parsePatch(text).flatMap((patch) => (patch.newFileName ? [fileOf(patch)] : []));
  } catch {
    return [];
  }
}

/** A file that is reviewed as it is. `text` is null if it is binary. */
export function wholeFile(path: string, text: string | null): DiffFile {
  const lines = text ? textLines(text).map((line, at): DiffLine => ({ kind: 'same', text: line, after: at + 1 })) : [];
  return { path, oldPath: path, remarks: [], isDeleted: false, isWhole: true, lines, added: 0, removed: 0 };
}

function fileOf(patch: StructuredPatch): DiffFile {
  const [oldPath = '', newPath = ''] = [patch.oldFileName, patch.newFileName].map((name) =>
    name?.replace(/^[ab]\//, ''),
  );
  const isDeleted = !!patch.isDelete || newPath === '/dev/null';
  const isModeChange = patch.oldMode && patch.newMode;
  const lines = patch.hunks.flatMap(linesOf);
  const remarks = [
    patch.isCreate && 'new',
    isDeleted && 'deleted',
    patch.isRename && `renamed from ${oldPath}`,
    isModeChange && `mode ${patch.oldMode} → ${patch.newMode}`,
  ];
  const count = (wanted: DiffLine['kind']): number => lines.filter(({ kind }) => kind === wanted).length;
  return {
    path: isDeleted ? oldPath : newPath,
    oldPath: patch.isRename ? oldPath : newPath,
    remarks: remarks.filter((remark): remark is string => !!remark),
    isDeleted,
    lines,
    added: count('added'),
    removed: count('removed'),
  };
}

function linesOf(hunk: StructuredPatch['hunks'][number]): DiffLine[] {
  let { oldStart: before, newStart: after } = hunk;
  const lines = hunk.lines.map((line): DiffLine => {
    const text = line.slice(1).replace(/\r$/, '');
    if (line.startsWith('\\')) return { kind: 'hunk', text: text.trim() };
    if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
    return { kind: 'same', text, before: before++, after: after++ };
  });
  return hunk.newStart > 1 ? [{ kind: 'hunk', text: '⋯' }, ...lines] : lines;
}
