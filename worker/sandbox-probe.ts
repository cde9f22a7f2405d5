// Tries in the sandbox what ordinary installs and tests do, for `hubo doctor` and a worker's start.
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../protocol/api/config.ts';
import { serviceFailureText } from '../protocol/text/repository/services.ts';
import { createSandbox } from '../sandbox/create-sandbox.ts';
import { NoSandbox } from '../sandbox/no-sandbox.ts';
import { quote } from '../sandbox/quote.ts';
import type { Command, Sandbox, SandboxPrograms } from '../sandbox/sandbox.ts';
import { messageOf } from '../service/errors.ts';

const TIMEOUT_MS = 20_000;

const node = (script: string): string => `${quote(process.execPath)} -e ${quote(script)}`;
const SOCKET = "process.env.TMPDIR + '/a-socket-of-a-test.pipe'";
const PROBES: Record<string, string> = {
  'make a temporary file': 'file=$(mktemp) && echo text > "$file"',
  'make a git repository':
    'git init -q project && mkdir -p project/.git/hooks project/.vscode && : > project/.gitmodules',
  'open a Unix socket': node(`require('net').createServer().listen(${SOCKET}, function () { this.close() })`),
};

/**
 * Tries the sandbox now, and gives a function that says whether commands can run. Otherwise a worker would look healthy
 * while every session on it is blocked. After a failure each call tries again, since the cause may have been mended.
 */
export function watchSandbox(
  sandbox: Sandbox,
  signal: AbortSignal,
  warn: (error: unknown) => void,
): () => Promise<boolean> {
  const tryOnce = (onFailure?: typeof warn): Promise<boolean> =>
    trySandbox(sandbox, signal).then(
      () => true,
      (error) => {
        if (!signal.aborted) onFailure?.(error);
        latest = undefined;
        return false;
      },
    );
  let latest: Promise<boolean> | undefined = tryOnce(warn);
  return () => {
    latest ??= tryOnce();
    return latest;
  };
}

async function trySandbox(sandbox: Sandbox, signal: AbortSignal): Promise<void> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'hubo-probe-')));
  const sandboxPaths = { root: folder, temp: folder, home: folder, readable: [], hidden: [] };
  try {
    await sandbox.run({ command: 'true', sandboxPaths, registries: false, timeoutMs: TIMEOUT_MS, signal });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Throws `NoSandbox` if commands cannot work. Gives the reason if only services cannot. */
export async function probeSandbox(
  home: string,
  programs: SandboxPrograms,
  config: Config,
): Promise<string | undefined> {
  // Real checkouts are in Hubo's home, and some faults come from the length or place of that.
  const made = await mkdtemp(join(home, 'doctor-')).catch(() => mkdtemp(join(tmpdir(), 'hubo-doctor-')));
  const folder = join(await realpath(made), 'checkouts', 'challenger');
  const folders = { root: join(folder, 'work'), temp: join(folder, 'temp'), home: join(folder, 'home') };
  const sandbox = createSandbox({ home, programs, config, redact: async (text) => text });
  const run = (command: string, services?: Command['services']) =>
    sandbox.run({
      command,
      services,
      sandboxPaths: { ...folders, readable: [], hidden: [] },
      registries: false,
      timeoutMs: TIMEOUT_MS,
      signal: new AbortController().signal,
    });
  try {
    for (const path of Object.values(folders)) await mkdir(path, { recursive: true });
    for (const [what, command] of Object.entries(PROBES)) {
      const { exitCode, ending, output } = await run(command);
      if (exitCode !== 0) throw new NoSandbox(`a command cannot ${what} (${ending}): ${output.trim()}`);
    }
    // The server picks a free port, since on macOS the loopback is the machine's.
    const port = "process.env.TMPDIR + '/port'";
    const serve = `require('net').createServer((peer) => peer.end()).listen(0, '127.0.0.1', function () { require('fs').writeFileSync(${port}, String(this.address().port)) })`;
    const ready = node(`require('net').connect(Number(require('fs').readFileSync(${port})), '127.0.0.1').resume()`);
    return await run('true', [{ command: node(serve), ready, timeoutSeconds: TIMEOUT_MS / 1000 }]).then(
      ({ serviceFailure }) => serviceFailure && serviceFailureText(serviceFailure),
      messageOf,
    );
  } finally {
    await sandbox.close();
    await rm(made, { recursive: true, force: true });
  }
}
