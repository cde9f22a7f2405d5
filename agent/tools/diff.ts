import { posix } from 'node:path';
import { z } from 'zod';
import { MODES } from '../../protocol/ledger/modes.ts';
import { ToolError } from '../../service/errors.ts';
import type { SeenPart } from '../briefing/coverage.ts';
import { redactWork } from '../briefing/redacted-work.ts';
import { workFilesOf } from '../briefing/work-files.ts';
import type { SessionTool } from './session-tool.ts';

const PAGE_CHARACTERS = 50_000;
/** A longer line counts as several, so that any text can be paged to its end. */
const LINE = /[^\n]{1,2000}\n?|\n/gu;

export const diff: SessionTool<{ path?: string; offset?: number }> = {
  description:
    'Show the change against the baseline (in a review, the target), or one file or folder of it, from line `offset`.',
  input: z.object({ path: z.string().optional(), offset: z.int().min(1).optional() }),
  async run({ path = '.', offset = 1 }, { attempt, side }) {
    const tree = MODES[attempt.ledger.mode][side].writes ? attempt.latestTree : attempt.ledger.tree;
    const wanted = posix.normalize(path).replace(/\/$/, '');
    const workFiles = (await workFilesOf(attempt, attempt.baseline.tree, tree)).filter(
      (file) => wanted === '.' || `${file.path}/`.startsWith(`${wanted}/`),
    );
    if (!workFiles.length) return { text: wanted === '.' ? 'Nothing has changed.' : `Nothing has changed in ${path}.` };

    let page = '';
    let position = 0;
    const seenParts: SeenPart[] = [];
    for (const file of workFiles) {
      const whole = await file.content();
      const text = whole?.text ?? `${file.path} is too large for a diff. Use read.\n`;
      const lines = (await redactWork(attempt, file, text, [attempt.baseline.tree, tree])).match(LINE) ?? [];
      const first = Math.max(offset - position, 1);
      let last = first - 1;
      while (last < lines.length && page.length < PAGE_CHARACTERS) page += lines[last++];
      if (whole && !whole.unreadable && last >= first)
        seenParts.push({ by: 'diff', path: file.path, first, last, total: lines.length });
      if (last < lines.length)
        return { text: `${page}\n[There is more. Go on with offset ${position + last + 1}.]`, seenParts };
      position += lines.length;
    }
    if (!page) throw new ToolError(`The offset ${offset} is past the end: there are ${position} lines.`);
    return { text: page, seenParts };
  },
};
