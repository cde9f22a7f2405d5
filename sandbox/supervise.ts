// Follows a running command to its end, and ends it when it is aborted, times out or passes a limit.
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Limits } from '../protocol/api/config.ts';
import { type Running, STARTED } from './launch.ts';
import { NoSandbox } from './no-sandbox.ts';
import { Output } from './output.ts';
import type { Command, CommandResult } from './sandbox.ts';

const MEASURE_EVERY_MS = 200;
const MEGABYTE = 1024 * 1024;
const STATUS_CHARACTERS = 2000;

type Ending = Omit<CommandResult, 'output' | 'wholeOutput'>;

export async function supervise(
  { child, usage, kill }: Running,
  { timeoutMs, signal }: Pick<Command, 'timeoutMs' | 'signal'>,
  limits: Limits,
): Promise<Ending & { output: Output }> {
  let stopped: Ending | undefined;
  const stop = (ending: string, timedOut = false) => {
    if (stopped) return;
    stopped = { exitCode: null, ending, timedOut };
    kill();
  };
  const stopAt = (limit: keyof Limits, unit: string) => stop(killedAtLimit(limits, limit, unit));

  const output = new Output();
  child.stdout?.on('data', (chunk: Buffer) => {
    output.add(chunk);
    if (output.totalBytes > limits.commandOutputMegabytes * MEGABYTE) stopAt('commandOutputMegabytes', 'MB of output');
  });
  let status = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    status = (status + text).slice(0, STATUS_CHARACTERS);
  });

  let isOver = false;
  const measure = async () => {
    // It fails when the command ends meanwhile.
    const used = await usage().catch(() => undefined);
    if (isOver) return;
    const { processes = 0, memoryBytes = 0 } = used ?? {};
    if (processes > limits.commandProcesses) stopAt('commandProcesses', 'processes');
    if (memoryBytes > limits.commandMemoryMegabytes * MEGABYTE) stopAt('commandMemoryMegabytes', 'MB of memory');
    meter.refresh();
  };
  const meter = setTimeout(measure, MEASURE_EVERY_MS);
  const timer = setTimeout(() => stop(`timed out after ${timeoutMs / 1000} s`, true), Math.min(timeoutMs, 2 ** 31 - 1));
  const abort = () => stop('aborted');
  signal.addEventListener('abort', abort);
  if (signal.aborted) abort();

  try {
    await once(child, 'close');
  } finally {
    isOver = true;
    clearTimeout(meter);
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
  signal.throwIfAborted();
  if (stopped) return { ...stopped, output };
  // This is not the command's failure: the machine is shutting down, or someone ended the wrong process.
  if (child.exitCode === null) throw new Error(`The sandbox was killed from outside by ${child.signalCode}.`);
  if (!status.includes(STARTED)) throw new NoSandbox(status.trim());
  return { ...endingOf(child.exitCode, !status.endsWith(STARTED), limits), output };
}

// A shell gives 128 + n both for signal n and for a program that exits with that number, but prints a message only for a signal.
function endingOf(exitCode: number, shellReportedSignal: boolean, limits: Limits): Ending {
  const name = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  const killed =
    name === 'SIGXFSZ' ? killedAtLimit(limits, 'sessionDiskMegabytes', 'MB in one file') : `killed by ${name}`;
  if (name && shellReportedSignal) return { exitCode: null, ending: killed, timedOut: false };
  return { exitCode, ending: `exit ${exitCode}${name === 'SIGXFSZ' ? `, as when ${killed}` : ''}`, timedOut: false };
}

function killedAtLimit(limits: Limits, limit: keyof Limits, unit: string): string {
  return `killed at the limit of ${limits[limit]} ${unit} (limits.${limit})`;
}
