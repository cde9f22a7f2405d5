import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { scratch } from '../support/repo.ts';
import { makeSandboxPaths, realSandbox } from '../support/sandbox.ts';

/** A sandbox with one checkout, and a short way to run a command in it. */
export async function setUp(options = {}, home = scratch('home')) {
  const sandbox = await realSandbox(home, options);
  onTestFinished(() => sandbox.close());
  const sandboxPaths = makeSandboxPaths(home);
  const run = (command, more = {}) =>
    sandbox.run({
      command,
      sandboxPaths,
      registries: false,
      timeoutMs: 60_000,
      signal: new AbortController().signal,
      ...more,
    });
  return { sandbox, home, sandboxPaths, run };
}

/** A command that sleeps for a minute, and a way to see from outside whether it still runs. */
export function sleeper() {
  const command = `sleep 60.${randomInt(1e9)}`;
  const isRunning = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n').includes(command);
  return { command, isRunning };
}

/** A server outside the sandbox, which answers "served" and notes the paths that it was asked for. */
export async function serve(where) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.end('served');
  });
  await once(server.listen(where), 'listening');
  onTestFinished(() => void server.close());
  return { asked, port: server.address().port };
}
