// One run of a real host, from the user's prompt to its exit, with the test as its model.
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { terminalOf } from './terminal.ts';

const RUN_TIMEOUT_MS = 1_200_000;
const SHORT_REPLY = 60;
const MAX_WAITS = 100;

export async function converse({ host, model, env, cwd }, userPrompt) {
  model.afterwards();
  const run = execa('sh', ['-c', `exec ${host.command}`], {
    cwd,
    env: { ...env, PROMPT: userPrompt },
    extendEnv: false,
    stdin: host.terminal ? 'pipe' : 'ignore',
    all: true,
    timeout: RUN_TIMEOUT_MS,
  });
  const leftEarly = run.then(({ all }) => Promise.reject(new Error(`The host ended its turn by itself:\n${all}`)));
  leftEarly.catch(() => {});
  const lastWords = userPrompt.split(' ').slice(-2).join(' ');
  async function nextRequest() {
    const request = await Promise.race([model.nextRequest(), leftEarly]);
    if (request.prompt.includes(lastWords)) return request;
    // A host that keeps running may tell an earlier conversation late that a subagent has stopped.
    request.reply('Done');
    return nextRequest();
  }

  onTestFinished(() => void run.kill());
  const terminal = host.terminal && terminalOf(run);
  await terminal?.shows(host.terminal.ready);
  await terminal?.type(userPrompt);

  let request = await nextRequest();
  const use = async (call, text = '') => {
    request.reply(text, call);
    request = await nextRequest();
    if (host.interrupted && request.result === host.interrupted) return use(call);
    if (!Array.isArray(call)) return request.result;
    const results = request.turns.filter(({ kind }) => kind === 'result').slice(-call.length);
    return results.map(({ text }) => text);
  };
  for (const call of host.prepare?.(request.prompt) ?? []) await use(call);

  const hubo = async (tool, input) => {
    if (host.load && !/start|wait/.test(tool)) await use(host.load(tool));
    return use(host.call(tool, input));
  };
  return {
    /** All that the model had been given before its first call to Hubo. */
    prompt: request.prompt,
    use,
    hubo,
    /** Calls `hubo_wait` for as long as the answers say to, and gives them as the model got them. */
    async follow(input) {
      let answers = '';
      for (let waits = 0, next = input; next && waits < MAX_WAITS; waits++) {
        const answer = await hubo('hubo_wait', next);
        answers += `${answer}\n`;
        next = /ask them to decide|Once they have run/.test(answer)
          ? undefined
          : argumentsAfter('hubo_wait with', answer);
      }
      return answers;
    },
    /** Ends the turn with this text, closes the host, and gives what it showed the user. */
    async end(text) {
      request.reply(text);
      // A host may tell its model afterwards that a subagent has stopped.
      model.afterwards(text.slice(0, SHORT_REPLY));
      await terminal?.shows(text);
      await terminal?.type(host.terminal.quit);
      return stripVTControlCharacters((await run).all);
    },
  };
}

/** The JSON that an answer tells the model to call a tool with. A host may have wrapped it in JSON of its own. */
export function argumentsAfter(words, answer) {
  const json = answer.replaceAll('\\', '').match(`${words} (\\{.*?\\})`)?.[1];
  return json && JSON.parse(json);
}
