import { z } from 'zod';
import { ToolError } from '../../service/errors.ts';
import { headOf, LARGEST_EDITED_BYTES, replaceFile, withFile } from '../../workspace/checkout/confined-files.ts';
import { explainingFailures, writablePlace } from '../../workspace/checkout/confined-paths.ts';
import { CELL_HEADING, isNotebookPath } from '../../workspace/git/text/notebook.ts';
import { decodeText, encodingOf, foreignEncoding, fromUnits } from '../../workspace/git/text/text.ts';
import type { FileTool } from './tool.ts';

const input = z.object({ path: z.string(), content: z.string() });

export const write: FileTool<z.infer<typeof input>> = {
  description: 'Create a file and its folders, or replace a whole file. To change part of one, use edit.',
  input,
  run: ({ path, content }, context) =>
    explainingFailures(path, async () => {
      if (path.endsWith('/')) throw new ToolError(`${path} names a folder. Name a file.`);
      if (isNotebookPath(path) && content.startsWith(CELL_HEADING)) {
        throw new ToolError(
          'That is how read shows a notebook, but the file is JSON. Write JSON, or use edit on a cell.',
        );
      }
      const place = await writablePlace(path, context);
      const oldHead = await withFile(place, headOf).catch(() => null);
      const encoding = oldHead ? encodingOf(oldHead) : 'utf-8';
      const bytes =
        encoding === 'utf-8' ? Buffer.from(content) : fromUnits(content.replace(/^\ufeff?/, '\ufeff'), encoding);
      if (bytes.length > LARGEST_EDITED_BYTES) throw new ToolError('content is over 10 MiB. Generate it with bash.');
      context.signal.throwIfAborted();
      await replaceFile(place, bytes);
      const text = oldHead ? [`Replaced ${place.name}.`, ...notesOn(oldHead, content)] : [`Created ${place.name}.`];
      return { text: text.join(' '), path: place.name };
    }),
};

/** `read` hides the encoding and carriage returns, so the model cannot know otherwise. */
function notesOn(oldHead: Buffer, content: string): string[] {
  const foreign = foreignEncoding(oldHead);
  return [
    foreign && `It was in ${foreign}, and is now in UTF-8.`,
    encodingOf(oldHead) !== 'utf-8' && 'It is still in UTF-16.',
    decodeText(oldHead).includes('\r\n') && !content.includes('\r\n') && 'It had CRLF line ends, and now has LF.',
  ].flatMap((note) => note || []);
}
