// A unified diff as the page lays it out: files of numbered lines.
import { parsePatch, type StructuredPatch } from 'diff';

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'hunk';
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  path: string;
  /** Such as "new" or "renamed from a.txt". */
  remarks: string[];
  isDeleted: boolean;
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
