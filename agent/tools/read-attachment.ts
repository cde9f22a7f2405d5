// `read`, which in a session also pages through the user's attachments. They are in no checkout.
import { ToolError } from '../../service/errors.ts';
import { readAttachments } from '../../store/attachments.ts';
import { ATTACHMENT_PREFIX } from '../briefing/attachments.ts';
import { pageOf, type ReadInput, rangeOf, read } from './read.ts';
import type { SessionTool } from './session-tool.ts';

export const readFileOrAttachment: SessionTool<ReadInput> = {
  ...read,
  async run(input, context) {
    const { path } = input;
    if (!path.startsWith(ATTACHMENT_PREFIX)) return read.run(input, context);
    const all = await readAttachments(context.attempt.services.store.db, context.attempt.id);
    const found = all.find(({ name }) => ATTACHMENT_PREFIX + name === path);
    if (!found) {
      const names = all.map(({ name }) => name).join(', ') || 'none';
      throw new ToolError(`There is no ${path} (there are: ${names}). For a file of that name, begin with ./`);
    }
    if (found.kind === 'picture') return { text: `${found.name}: ${found.size}`, image: found.image };
    return { text: (await pageOf(path, [Buffer.from(found.text)], rangeOf(input), context)).text };
  },
};
