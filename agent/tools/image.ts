import type { FileHandle } from 'node:fs/promises';
import type { Image } from '../../protocol/conversation.ts';
import { ToolError } from '../../service/errors.ts';
import { fitPicture } from '../../service/pictures.ts';
import type { ToolOutput } from './tool.ts';

const MAX_READ_BYTES = 64 * 1024 * 1024;

export async function readImage(
  name: string,
  file: FileHandle,
  size: number,
  mediaType: Image['mediaType'],
): Promise<ToolOutput> {
  if (size > MAX_READ_BYTES) {
    throw new ToolError(`${name} is an image of over 64 MiB. Make a smaller copy in $TMPDIR with bash, and read that.`);
  }
  const picture = await fitPicture(await file.readFile(), mediaType);
  if (!picture) throw new ToolError(`${name} is a damaged image, or has too many pixels. Inspect it with bash.`);
  return { text: `${name}: ${mediaType}, ${picture.size}`, image: picture.image };
}
