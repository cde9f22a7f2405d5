import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { pauseGroups } from '../../sandbox/macos/pause.ts';
import { searchForChildren } from '../../sandbox/services/pause.ts';

/** A shell in a process group of its own, and its child. */
async function family(): Promise<[number, number]> {
  const shell = spawn('sh', ['-c', 'sleep 600 & echo $!; wait'], {
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  shell.stdout.on('error', () => {});
  onTestFinished(() => void process.kill(-shell.pid, 'SIGKILL'));
  const [child] = await once(shell.stdout, 'data');
  return [shell.pid, Number(child)];
}

test("macOS's way to pause stops a whole process group, and lets it go on", async () => {
  const pids = await family();
  const stopped = () => pids.map((pid) => execFileSync('ps', ['-o', 'state=', '-p', `${pid}`]).includes('T'));
  const resume = await pauseGroups(new Set([Promise.resolve(pids[0])]));
  await expect.poll(stopped, { timeout: 30_000 }).toEqual([true, true]);
  await resume();
  expect(stopped()).toEqual([false, false]);
});

test.runIf(process.platform === 'linux')("a process's children are found without the kernel's list", async () => {
  const [shell, child] = await family();
  expect([searchForChildren(shell), searchForChildren(child)]).toEqual([[child], []]);
});
