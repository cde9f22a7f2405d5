import { z } from 'zod';
import { ToolError } from '../../service/errors.ts';
import { headOf, LARGEST_EDITED_BYTES, replaceFile, withFile } from '../../workspace/checkout/confined-files.ts';
import { explainingFailures, writablePlace } from '../../workspace/checkout/confined-paths.ts';
import type { FileTool } from './tool.ts';

const input = z.object({ path: z.string(), content: z.string() });

export const write: FileTool<z.infer<typeof input>> = {
  description: 'Create a file and its folders, or replace a whole file. To change part of one, use edit.',
  input,
  run: ({ path, content }, context) =>
    explainingFailures(path, async () => {
      if (path.endsWith('/')) throw new ToolError(`${path} names a folder. Name a file.`);
      const place = await writablePlace(path, context);
      const bytes = Buffer.from(content);
      if (bytes.length > LARGEST_EDITED_BYTES) throw new ToolError('content is over 10 MiB. Generate it with bash.');
      const oldHead = await withFile(place, headOf).catch(() => null);
      context.signal.throwIfAborted();
      await replaceFile(place, bytes);
      // `read` hides carriage returns, so the model cannot know otherwise.
      const warning =
        oldHead?.includes('\r\n') && !content.includes('\r\n') ? ' It had CRLF line ends, and now has LF.' : '';
      return { text: `${oldHead ? 'Replaced' : 'Created'} ${place.name}.${warning}`, path: place.name };
    }),
};
