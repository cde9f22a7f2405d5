import type { FileHandle } from 'node:fs/promises';
import { imageMeta } from 'image-meta';
import type { Image } from '../../protocol/conversation.ts';
import { ToolError } from '../../service/errors.ts';
import type { ToolOutput } from './tool.ts';

/** The Messages API refuses larger images once a conversation holds many. */
const MAX_SIDE_PIXELS = 2000;
/** An image of this size takes 4.5 MiB when encoded as base64. */
const MAX_IMAGE_BYTES = 4.5 * 1024 * 1024 * 0.75;

const SIGNATURES: [Image['mediaType'], RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

export function imageType(head: Buffer): Image['mediaType'] | undefined {
  const start = head.toString('hex', 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

export async function readImage(
  name: string,
  file: FileHandle,
  size: number,
  mediaType: Image['mediaType'],
): Promise<ToolOutput> {
  const tooLarge = (measure: string): ToolError =>
    new ToolError(
      `${name} is an image of ${measure}, and at most 2000×2000 pixels and 3.5 MB can be shown. Make a smaller copy in $TMPDIR with bash, and read that.`,
    );
  if (size > MAX_IMAGE_BYTES) throw tooLarge(`${size} bytes`);
  const bytes = await file.readFile();
  const { width, height } = measure(bytes);
  if (!width || !height) throw new ToolError(`${name} is a damaged image. Inspect it with bash.`);
  if (Math.max(width, height) > MAX_SIDE_PIXELS) throw tooLarge(`${width}×${height} pixels`);
  return { text: `${name}: ${mediaType}, ${width}×${height}`, image: { mediaType, base64: bytes.toString('base64') } };
}

function measure(bytes: Buffer): { width?: number | undefined; height?: number | undefined } {
  try {
    return imageMeta(bytes);
  } catch {
    return {};
  }
}
