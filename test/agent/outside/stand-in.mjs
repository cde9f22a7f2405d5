// A stand-in for a user's agent: `node stand-in.mjs acp|claude|codex FOLDER ...its own arguments`. It plays one role
// from FOLDER/script.json, and writes what happens to it in FOLDER/log.jsonl. A step of the script is `{calls}`, or
// `{stop}` to end its turn with these words, or `{fail, code?}`, or `{hang}`.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { agent, methods, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const [kind, folder, ...args] = process.argv.slice(2);
const log = (entry) => appendFileSync(join(folder, 'log.jsonl'), `${JSON.stringify(entry)}\n`);

function nextStep() {
  const [step, ...rest] = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'));
  writeFileSync(join(folder, 'script.json'), JSON.stringify(rest));
  return step;
}

async function takeTurn(server, prompt) {
  log({ prompt, args, pid: process.pid, files: readdirSync('.'), variables: Object.keys(process.env) });
  const mcp = new Client({ name: 'stand-in', version: '1' });
  await mcp.connect(new StdioClientTransport(server));
  const play = async (input) => (await mcp.callTool({ name: 'hubo_play', arguments: input })).structuredContent;
  try {
    for (let answer = await play({}); answer.state === 'move' || answer.state === 'busy'; ) {
      const { calls, stop, fail, code = -32603, hang } = answer.state === 'move' ? nextStep() : {};
      if (hang) await new Promise(() => log({ hangs: process.pid }) ?? setInterval(() => {}, 1000));
      if (stop) return stop;
      if (fail) throw new RequestError(code, fail);
      answer = await play({ step: answer.step, calls });
    }
    return 'Done';
  } finally {
    await mcp.close();
  }
}

function speakAcp() {
  let server;
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
  agent({ name: 'stand-in' })
    .onRequest(methods.agent.initialize, () => ({ protocolVersion: PROTOCOL_VERSION }))
    .onRequest(methods.agent.session.new, ({ params: { mcpServers } }) => {
      const [{ command, args, env }] = mcpServers;
      server = { command, args, env: Object.fromEntries(env.map(({ name, value }) => [name, value])) };
      return { sessionId: 'one' };
    })
    .onRequest(methods.agent.session.prompt, async ({ params: { sessionId, prompt }, client }) => {
      const permissions = [];
      for (const [kind, title] of [
        ['other', 'referee_hubo_play'],
        ['execute', 'hubo_play'],
        ['other', 'write hubo_play'],
      ]) {
        const asked = { sessionId, options, toolCall: { toolCallId: title, kind, title } };
        permissions.push((await client.request(methods.client.session.requestPermission, asked)).outcome.optionId);
      }
      log({ permissions });
      const content = { type: 'text', text: await takeTurn(server, prompt[0].text) };
      await client.notify(methods.client.session.update, {
        sessionId,
        update: { sessionUpdate: 'agent_message_chunk', content },
      });
      return { stopReason: 'end_turn' };
    })
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
}

async function runAsClaude() {
  const [server] = Object.values(JSON.parse(args[args.indexOf('--mcp-config') + 1]).mcpServers);
  const said = await takeTurn({ ...server, env: process.env }, await text(process.stdin)).catch(({ message }) => {
    process.exitCode = 1;
    return message;
  });
  console.log(said);
}

async function runAsCodex() {
  const print = (value) => console.log(JSON.stringify(value));
  if (args.includes('list')) return print([{ name: 'mine' }]);
  const setting = (name) => JSON.parse(args.find((one) => one.includes(`.referee.${name}=`)).replace(/.*?=/, ''));
  const env = Object.fromEntries(setting('env_vars').map((name) => [name, process.env[name]]));
  print({ type: 'thread.started', thread_id: 'thread-1' });
  await takeTurn({ command: setting('command'), args: setting('args'), env }, await text(process.stdin));
}

await { acp: speakAcp, claude: runAsClaude, codex: runAsCodex }[kind]();
