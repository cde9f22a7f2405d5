// Runs the built command line, in a pipe or at a terminal.
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startScriptedModel } from '../../../demo/scripted-model.ts';
import { HUBO_BIN, startService, until } from '../../support/service.ts';

const common = { extendEnv: false, reject: false, stripFinalNewline: false, timeout: 80_000 };

export function hubo(args, options) {
  return execa(process.execPath, [HUBO_BIN, ...args], { input: '', ...common, ...options });
}

/** A bash script, in which `hubo` is the command. */
export function shell(script, { env, ...options }) {
  const withHubo = `hubo() { "$NODE" "$HUBO" "$@"; }; ${script}`;
  const variables = { ...env, NODE: process.execPath, HUBO: HUBO_BIN };
  return execa('bash', ['-o', 'pipefail', '-c', withHubo], { ...common, ...options, env: variables });
}

/** `script` gives the command a real pseudo-terminal, which is typed at through its standard input. */
export function atTerminal(args, { env, cwd, columns = 100, noColor }) {
  const quoted = [process.execPath, HUBO_BIN, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const command = `stty cols ${columns} rows 40; exec ${quoted.join(' ')}`;
  const variables = {
    ...env,
    TERM: 'xterm-256color',
    SHELL: '/bin/sh',
    CI: undefined,
    FORCE_COLOR: undefined,
    NO_COLOR: noColor,
  };
  const child = execa('script', ['-qefc', command, '/dev/null'], { ...common, cwd, env: variables });
  onTestFinished(() => void child.kill('SIGKILL'));

  let raw = '';
  let seen = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    raw += text;
  });
  const text = () => stripVTControlCharacters(raw).replaceAll('\r', '');
  async function waitFor(words) {
    await until(`"${words}"`, () => text().includes(words, seen)).catch((error) => {
      throw new Error(`${error.message} The terminal shows:\n${text().slice(-3000)}`);
    });
    seen = text().indexOf(words, seen) + words.length;
  }
  return {
    raw: () => raw,
    text,
    waitFor,
    press: (keys) => child.stdin.write(keys),
    async answer(question, line) {
      await waitFor(question);
      child.stdin.write(`${line}\r`);
    },
    exitCode: async () => (await child).exitCode,
  };
}

/** A service and a scripted model for all the tests of a file. */
export function sharedService() {
  const shared = {};
  beforeAll(async () => {
    shared.model = await startScriptedModel();
    shared.service = await startService({ model: shared.model });
  });
  afterAll(async () => {
    await shared.service?.stop();
    await shared.model?.close();
  });
  return shared;
}
