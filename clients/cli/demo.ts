// `hubo demo`. It runs demo/main.ts as a child process on the same terminal, and ends in the same way as that does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Mode } from '../../protocol/api/request.ts';

export async function demo(mode: Mode): Promise<void> {
  // No message is sent over the IPC channel. Its closing tells the child that this process was killed.
  const child = spawn(process.execPath, [join(import.meta.dirname, '../../demo/main.js'), mode], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
  });
  const forward = (signal: NodeJS.Signals): void => void child.kill(signal);
  process.on('SIGINT', forward).on('SIGTERM', forward);
  const [exitCode, signal] = (await once(child, 'exit')) as [number, null] | [null, NodeJS.Signals];
  process.off('SIGINT', forward).off('SIGTERM', forward);
  if (signal) process.kill(process.pid, signal);
  else process.exitCode = exitCode;
}
