// Turns the files that a request brings into what a model can be given, or refuses them before any call is paid for.
import { setImmediate } from 'node:timers/promises';
import type { Attachment, SentAttachment } from '../protocol/api/attachments.ts';
import { BadRequest } from '../protocol/api/spec.ts';
import { decodeWritten } from '../protocol/encoding.ts';
import { messageOf } from './errors.ts';
import { fitPicture, imageType, MAX_PICTURE_BYTES } from './pictures.ts';
import type { Redact } from './redaction.ts';

/** Every call sends them all again, and the Messages API takes 32 MB and 100 images, those that a role reads included. */
const MAX_PICTURES = 40;
const BYTES_OF_ALL_PICTURES = 8 * 1024 * 1024;
const MAX_PDF_PAGES = 1000;
/** A longer line is broken, so that `read` can page through any document to its end. */
const MAX_LINE_CHARACTERS = 4000;
const LINE_PART = new RegExp(`.{1,${MAX_LINE_CHARACTERS}}`, 'gsu');

/** Throws `BadRequest`. */
export async function prepareAttachments(sent: SentAttachment[], redact: Redact): Promise<Attachment[]> {
  const files = sent.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, 'base64') }));
  const pictures = files.filter(({ bytes }) => imageType(bytes)).length;
  if (pictures > MAX_PICTURES)
    throw new BadRequest('attachments', `${pictures} pictures, and at most ${MAX_PICTURES} fit.`);
  const pictureBytes = Math.min(MAX_PICTURE_BYTES, BYTES_OF_ALL_PICTURES / pictures);

  const prepared: Attachment[] = [];
  for (const file of files) {
    const name = unusedName(file.name.replace(/\p{Control}/gu, ' ').trim(), prepared);
    try {
      prepared.push(await prepare(name, file.bytes, pictureBytes, redact));
    } catch (error) {
      throw new BadRequest('attachments', `cannot read ${name}: ${messageOf(error)}.`);
    }
  }
  return prepared;
}

async function prepare(name: string, bytes: Buffer, pictureBytes: number, redact: Redact): Promise<Attachment> {
  const mediaType = imageType(bytes);
  if (mediaType) {
    const picture = await fitPicture(bytes, mediaType, pictureBytes);
    if (!picture) throw new Error('it is a damaged picture, or has too many pixels');
    return { kind: 'picture', name, ...picture };
  }
  const isPdf = bytes.toString('latin1', 0, 5) === '%PDF-';
  const text = isPdf ? await textOfPdf(bytes) : textOf(bytes);
  if (!text.trim()) throw new Error('it is empty');
  const lines = (await redact(text)).split(/\r\n?|\n/);
  const wrapped = lines.flatMap((line) => (line.length > MAX_LINE_CHARACTERS ? (line.match(LINE_PART) ?? []) : line));
  return { kind: 'document', name, text: wrapped.join('\n'), isPdf };
}

function textOf(bytes: Buffer): string {
  try {
    return decodeWritten(bytes);
  } catch (error) {
    throw new Error(`Hubo takes PNG, JPEG, GIF, WebP, PDF and text. If this is text, ${messageOf(error)}`);
  }
}

async function textOfPdf(bytes: Buffer): Promise<string> {
  // Its releases after 1.7 need a newer Node.
  const { getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    if (error.name === 'PasswordException') throw new Error('it is a PDF with a password');
    throw error.name === 'InvalidPDFException' ? new Error('it is a damaged PDF') : error;
  });
  try {
    if (pdf.numPages > MAX_PDF_PAGES)
      throw new Error(`it has over ${MAX_PDF_PAGES} pages; attach the part that matters`);
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages; number += 1) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      pages.push(items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join(''));
      // The parser runs in this thread, and other requests must not wait for a whole book.
      await setImmediate();
    }
    if (!pages.join('').trim())
      throw new Error('it is a PDF with no text, such as a scan; attach its pages as pictures');
    return pages.map((page, at) => `[page ${at + 1}]\n${page}`).join('\n\n');
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** Two folders may each hold a screenshot.png. */
function unusedName(name: string, others: Attachment[]): string {
  let unused = name;
  for (let copy = 2; others.some((other) => other.name === unused); copy += 1) unused = `${name} (${copy})`;
  return unused;
}
