// Starts `hubo serve` as another process, and waits until a session can run.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { readEnvironment } from '../../../service/settings/environment.ts';
import { StatusLine } from '../terminal/status-line.ts';
import { offerToAllowSandbox } from './allow-sandbox.ts';
import { healthOf } from './http.ts';
import { serviceProcesses } from './processes.ts';

/** A first start fetches Temporal and the sandbox's programs. */
const START_TIMEOUT_MS = 600_000;
const POLL_MS = 50;
const MAIN = join(import.meta.dirname, '../main.js');
const MAX_LOG_BYTES = 10_000_000;
const SHOWN_LOG_BYTES = 2000;

/** The service outlives this process and its terminal. */
export async function startInBackground(variables: NodeJS.ProcessEnv): Promise<void> {
  const { home, url } = readEnvironment(variables);
  console.error(`Starting Hubo at ${url}. It runs until \`hubo stop\`, and logs to ${logOf(home)}.`);
  await launch(variables);
}

/** Through a command that then exits, because OpenCode ends all descendants of an MCP server when it closes. */
export async function startAsOrphan(variables: NodeJS.ProcessEnv): Promise<void> {
  await promisify(execFile)(process.execPath, [MAIN, 'list'], { env: variables });
}

/** With a `signal`, the service ends when this process does, and the signal can abort its start. */
export async function launch(variables: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<void> {
  const environment = readEnvironment(variables);
  const { home, tools, url } = environment;
  await offerToAllowSandbox(environment, signal);
  const log = logOf(home);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (sizeOf(log) > MAX_LOG_BYTES) renameSync(log, `${log}.1`);
  const logStart = sizeOf(log);
  const logTail = (): string => readFileSync(log).subarray(logStart).subarray(-SHOWN_LOG_BYTES).toString().trim();

  const output = openSync(log, 'a', 0o600);
  const child = spawn(process.execPath, [MAIN, 'serve'], {
    // The current folder may be deleted long before the service stops.
    cwd: home,
    env: { ...variables, HUBO_HOME: home, HUBO_TOOLS: tools },
    detached: true,
    stdio: ['ignore', output, output, signal ? 'ipc' : 'ignore'],
  });
  closeSync(output);
  child.unref();
  child.channel?.unref();

  const status = new StatusLine({ handlesSignals: signal !== undefined });
  status.show('Waiting for the service. A first start fetches Temporal.');
  try {
    for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      signal?.throwIfAborted();
      if ((await healthOf(url)) === 'healthy') return;
      // Two commands may start a service at once. One of the two services exits, and both commands wait for the other.
      if (hasExited(child) && !serviceProcesses(home).some((other) => other.url === url)) {
        throw new Error(`The service did not start:\n${logTail().replace(/^hubo: /m, '')}`);
      }
    }
    throw new Error(`The service did not become healthy. Run \`hubo doctor\`. Its log ends:\n${logTail()}`);
  } catch (error) {
    child.ref();
    if (child.kill()) await once(child, 'exit');
    throw error;
  } finally {
    status.hide();
  }
}

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

function logOf(home: string): string {
  return join(home, 'service.log');
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}
