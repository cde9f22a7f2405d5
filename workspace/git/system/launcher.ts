// Starts Hubo's own programs (git, find, cp) through a pool of small shells. Each shell also ends its program if the
// service is killed.
//
// A plain `spawn`, which execa uses too, forks the whole service and blocks its event loop meanwhile. With 300 MB
// resident on 2 cores, the three programs of the snapshot after a `bash` step take 39 ms that way, and block the loop
// for 38 ms. Through the pool they take 6 ms, and block it for 1 ms. The whole step, its sandbox included, may add only
// 40 ms. `npx tsx dev/bench/launcher.ts` reproduces the figures.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '../../../sandbox/quote.ts';
import { descriptorLimit, withDescriptors } from '../../../service/descriptors.ts';
import { watchLifeline } from '../../../service/lifeline.ts';

/** A shell takes about 200 KB, and with a hundred sessions at work each new one would be another fork of the service. */
const MAX_IDLE_SHELLS = 128;
/** It has five, and must not keep other programs waiting for them. */
const DESCRIPTORS_PER_IDLE_SHELL = 64;
const MAX_ERROR_CHARACTERS = 8000;
const TIMEOUT_MS = 30 * 60_000;
const DEATH_WAIT_MS = 2000;

export interface Launch {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: Uint8Array | string;
  signal?: AbortSignal;
  /** More output than this ends the program with `TooMuchOutput`. */
  maxBytes?: number;
}

/** Runs a program to its end and gives its output. Throws `ProgramFailed` unless it exits 0. */
export async function launch(argv: string[], options: Launch = {}): Promise<Buffer> {
  options.signal?.throwIfAborted();
  if (argv.some((word) => word.includes('\0'))) throw new Error(`An argument of ${argv[0]} holds a NUL character.`);
  const shell = idle.pop() ?? (await withDescriptors(options.signal, () => idle.pop() ?? new Shell()));
  try {
    options.signal?.throwIfAborted();
    return await shell.run(argv, options);
  } catch (error) {
    // A program that failed may have left input unread, which the next one must not get.
    if (!(error instanceof ProgramFailed) || options.input !== undefined) await shell.end();
    throw error;
  } finally {
    shell.release();
  }
}

export class ProgramFailed extends Error {
  constructor(
    program: string | undefined,
    readonly exitCode: number,
    readonly stderr: string,
  ) {
    super(`${program} failed (exit ${exitCode}): ${stderr}`);
  }
}

export class TooMuchOutput extends Error {
  constructor(readonly head: Buffer) {
    super('A program printed more than was allowed.');
  }
}

const idle: Shell[] = [];

class Shell {
  // Its own session leaves no terminal to prompt on. Descriptor 3 is the lifeline, and 4 carries programs' input.
  private readonly child = spawn('/bin/sh', [], { detached: true, cwd: '/', env: {}, stdio: Array(5).fill('pipe') });
  private readonly pipes = (this.child.stdio ?? []) as unknown as [Socket, Socket, Socket, Socket, Socket];
  private readonly closed = new Promise((resolve) => this.child.on('close', resolve));
  private ended = false;
  private fail: (error: unknown) => void = () => {};

  constructor() {
    const lost = (error: unknown) => {
      this.fail(error);
      void this.end();
    };
    this.child.on('error', lost).on('exit', () => lost(new Error('A shell that Hubo started was killed.')));
    for (const pipe of this.pipes) pipe.on('error', lost);
    // SIGTERM lets git remove its lock files.
    this.pipes[0]?.write(`${watchLifeline('TERM')}\n`);
  }

  async run(argv: string[], { cwd = '/', env, input, signal, maxBytes = Infinity }: Launch): Promise<Buffer> {
    const failed = new Promise<never>((_, reject) => {
      this.fail = reject;
    });
    if (this.child.pid === undefined) return failed;
    const [commands, stdout, stderr, , feed] = this.pipes;
    const timer = setTimeout(() => this.fail(new Error(`${argv[0]} did not finish in half an hour.`)), TIMEOUT_MS);
    const abort = () => this.fail(signal?.reason);
    signal?.addEventListener('abort', abort);

    const mark = randomUUID();
    const variables = Object.entries({ PATH: process.env.PATH, ...env, LC_ALL: 'C' })
      .filter(([name, value]) => value !== undefined && /^[A-Za-z_]\w*$/.test(name))
      .map(([name, value]) => quote(`${name}=${value}`));
    const program = `(cd ${quote(cwd)} && export ${variables.join(' ')} && exec ${argv.map(quote).join(' ')}) 3<&- 4<&-`;
    const fed = input?.length ? `head -c ${Buffer.byteLength(input)} <&4 | ${program}` : `${program} </dev/null`;
    commands.write(`${fed}; printf '${mark}%03d' $? >&2; printf ${mark}\n`);
    if (input?.length) feed.write(input);

    try {
      const ending = Promise.all([readOutput(stdout, mark, maxBytes), readExit(stderr, mark)]);
      const [output, { exitCode, message }] = await Promise.race([ending, failed]);
      if (exitCode !== 0) throw new ProgramFailed(argv[0], exitCode, message);
      return output;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      this.fail = () => {};
      for (const pipe of [stdout, stderr]) pipe.removeAllListeners('data');
    }
  }

  /** Returns the shell to the pool, without keeping the service alive. */
  release(): void {
    for (const handle of [this.child, ...this.pipes]) handle.unref();
    if (this.ended || idle.length >= Math.min(MAX_IDLE_SHELLS, descriptorLimit() / DESCRIPTORS_PER_IDLE_SHELL))
      void this.end();
    else idle.push(this);
  }

  /** Closes the lifeline, and waits until the program can write no more. */
  async end(): Promise<void> {
    if (this.ended) return;
    this.ended = true;
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
    for (const descriptor of [0, 3, 4]) this.pipes[descriptor]?.destroy();
    const waiting = new AbortController();
    await Promise.race([this.closed, sleep(DEATH_WAIT_MS, undefined, waiting)]);
    waiting.abort();
  }
}

function readOutput(pipe: Socket, mark: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = -mark.length;
  let tail = '';
  return new Promise((resolve, reject) => {
    pipe.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      tail = (tail + chunk.subarray(-mark.length).toString('latin1')).slice(-mark.length);
      if (bytes > maxBytes) {
        pipe.removeAllListeners('data');
        reject(new TooMuchOutput(Buffer.concat(chunks, maxBytes)));
      } else if (tail === mark) resolve(Buffer.concat(chunks, bytes));
    });
  });
}

function readExit(pipe: Socket, mark: string): Promise<{ exitCode: number; message: string }> {
  let text = '';
  return new Promise((resolve) => {
    pipe.on('data', (chunk: Buffer) => {
      const [message = '', status = ''] = (text + chunk).split(mark);
      if (status.length >= 3)
        resolve({ exitCode: Number(status.slice(0, 3)), message: message.slice(-MAX_ERROR_CHARACTERS).trim() });
      text = (text + chunk).slice(-MAX_ERROR_CHARACTERS);
    });
  });
}
