import { oneLine } from '../shorten.ts';

const SUBJECT_CHARACTERS = 70;

/** For a change whose worker wrote no commit message. */
export function messageFromTask(task: string): string {
  const body = task.replaceAll('\0', '').trim();
  const subject = oneLine(body.split('\n')[0] ?? '', SUBJECT_CHARACTERS);
  return subject === body ? subject : `${subject}\n\n${body}`;
}
