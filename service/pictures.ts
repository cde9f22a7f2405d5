// Makes a picture fit what the models' APIs take.
import { imageMeta } from 'image-meta';
import type { Image } from '../protocol/conversation.ts';

/** The Messages API refuses larger images once a conversation holds many. */
const MAX_SIDE_PIXELS = 2000;
/** An image of this size takes 4.5 MiB when encoded as base64. */
export const MAX_PICTURE_BYTES = 4.5 * 1024 * 1024 * 0.75;
const SHRINK_FACTOR = 0.7;
const SMALLEST_SIDE_PIXELS = 200;

const SIGNATURES: [Image['mediaType'], RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

export interface Picture {
  image: Image;
  /** Such as "4000×3000, scaled to 2000×1500". */
  size: string;
}

export function imageType(head: Buffer): Image['mediaType'] | undefined {
  const start = head.toString('hex', 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** Undefined if it is damaged, or has too many pixels to decode. One that fits keeps its bytes. */
export async function fitPicture(
  bytes: Buffer,
  mediaType: Image['mediaType'],
  maxBytes = MAX_PICTURE_BYTES,
): Promise<Picture | undefined> {
  const { width, height } = measure(bytes);
  if (!width || !height) return undefined;
  const size = `${width}×${height}`;
  if (Math.max(width, height) <= MAX_SIDE_PIXELS && bytes.length <= maxBytes) {
    return { image: { mediaType, base64: bytes.toString('base64') }, size };
  }
  // Loaded late, since it is a large native library that most sessions never need.
  const { default: sharp } = await import('sharp');
  for (let side = MAX_SIDE_PIXELS; side >= SMALLEST_SIDE_PIXELS; side = Math.floor(side * SHRINK_FACTOR)) {
    // PNG keeps the text in a screenshot sharp, so it is tried first.
    const formats =
      side === MAX_SIDE_PIXELS && mediaType !== 'image/jpeg' ? (['png', 'jpeg'] as const) : (['jpeg'] as const);
    for (const format of formats) {
      const scaled = await sharp(bytes, { autoOrient: true, failOn: 'error' })
        .resize(side, side, { fit: 'inside', withoutEnlargement: true })
        .flatten(format === 'jpeg' && { background: 'white' })
        .toFormat(format)
        .toBuffer({ resolveWithObject: true })
        .catch(() => undefined);
      if (!scaled) return undefined;
      if (scaled.data.length > maxBytes) continue;
      const image: Image = { mediaType: `image/${format}`, base64: scaled.data.toString('base64') };
      return { image, size: `${size}, scaled to ${scaled.info.width}×${scaled.info.height}` };
    }
  }
  return undefined;
}

function measure(bytes: Buffer): { width?: number | undefined; height?: number | undefined } {
  try {
    return imageMeta(bytes);
  } catch {
    return {};
  }
}
