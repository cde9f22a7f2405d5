// What the roles do when agents from outside play them: a question, a fix and a pushback, and a review.
import { bash, clear, critique, finding, object, raise, read, report, respond, write } from '../../demo/replies.ts';

/** About 30 KB, so that the reviewer gets the change in several pages. */
export const CHANGED = Array.from({ length: 1500 }, (_, index) => `mark-${index} of the change\n`).join('');

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
export const FILES = { 'a.txt': 'one\n', 'dot.png': Buffer.from(PIXEL, 'base64') };
/** How each API marks a picture in a request, or what a role is told in its place. */
export const pictureIn = (host) =>
  host.dropsPictures ? 'may not show you pictures' : /"type":"(input_)?image"|"inlineData"/;

export const IMPLEMENT = {
  worker: [
    report({ question: { text: 'Which word?' } }),
    read('dot.png'),
    // Longer than Hubo holds an answer, which no host may give up on.
    bash('sleep 50; echo "slept $((25 * 2))"'),
    write('a.txt', CHANGED),
    report(),
    write('b.txt', 'two\n'),
    respond({ 'R1.1': 'FIXED', 'R1.2': 'PUSHBACK' }),
  ],
  reviewer: [
    raise(finding('A file is missing.'), finding('It is too long.')),
    clear({ 'R1.1': 'CLOSED', 'R1.2': 'WITHDRAWN' }),
  ],
};

export const REVIEW = {
  reviewer: [report({ findings: [finding('The word is vague.')] }), respond({ 'C1.1': 'DEFENDED' })],
  critic: [object({}, { critiques: [critique('F1', 'It is clear enough.')] }), clear({ 'C1.1': 'WITHDRAWN' })],
};
