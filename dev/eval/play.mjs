// The one command of a player who has only a shell: `node play.mjs URL KEY [STEP < calls.json | +OFFSET]`.
// It is copied away from the cases before it is used, so it imports nothing of Hubo's.
import { text } from 'node:stream/consumers';

/** Agents' shells stop a command after ten minutes, and one more answer may be held for 45 seconds. */
const PATIENCE_MS = 8 * 60_000;

/** Agents' shells cut the middle out of more than 30,000 characters, and Hubo would count it as seen. */
const PAGE_CHARACTERS = 28_000;

const [script, url, key, last] = process.argv.slice(1);
const [step, offset] = last?.startsWith('+') ? [undefined, Number(last)] : [last, 0];
const command = `node '${script}' ${url} ${key}`;

try {
  await play(step ? { step: Number(step), calls: [JSON.parse(await text(process.stdin))].flat() } : {});
} catch (error) {
  console.log(`[${error.message} To see where you are, run: ${command}]`);
  process.exitCode = 1;
}

async function play(first) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let body = first; Date.now() < deadline; body = {}) {
    const answer = await ask(body);
    const end = answer.state === 'move' ? offset + PAGE_CHARACTERS : Number.POSITIVE_INFINITY;
    if (answer.text) console.log(`${answer.text.slice(offset, end)}\n`);
    if (answer.text.length > end) return console.log(`[There is more. Run: ${command} +${end}]`);
    if (answer.state === 'ended') return console.log('[The session has ended.]');
    if (answer.state === 'move') return console.log(howToAnswer(answer.step));
  }
  console.log(`[It is not your move yet. Run again: ${command}]`);
}

async function ask(body) {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const response = await fetch(`${url}/play`, { method: 'POST', headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function howToAnswer(next) {
  if (step) return `[Your move. The step is now ${next}.]`;
  const example = '[{"name": "read", "input": {"path": "README.md"}}]';
  return `[Your move. Send your calls as JSON, after the number of the step:]\n${command} ${next} <<'CALLS'\n${example}\nCALLS`;
}
