import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { MAX_ATTACHED_BYTES, type SentAttachment } from '../../../protocol/api/attachments.ts';
import { CommandError } from '../exit.ts';

/** The size is tested first, so that a film is not read and sent only to be refused. */
export function attachmentsOf(paths: string[] | undefined): SentAttachment[] | undefined {
  let room = MAX_ATTACHED_BYTES;
  return paths?.map((path) => {
    try {
      const stats = statSync(path);
      if (stats.isDirectory()) throw new Error('it is a folder');
      room -= stats.size;
      if (room < 0) throw new Error('attachments may be 20 MB in all');
      return { name: basename(path), base64: readFileSync(path).toString('base64') };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new CommandError(`Cannot attach ${path}: ${code === 'ENOENT' ? 'there is no such file' : message}.`);
    }
  });
}
