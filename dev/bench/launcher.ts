// Usage: npx tsx dev/bench/launcher.ts
// Compares the pooled shells of workspace/git/system/launcher.ts with a plain `spawn`, from a process as large as the service.
import { execFile } from 'node:child_process';
import { randomFillSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { launch } from '../../workspace/git/system/launcher.ts';

type Run = (argv: string[]) => Promise<unknown>;

const SERVICE_BYTES = 300 * 1024 * 1024;
const SAMPLES = 100;

// The cost of a fork grows with the memory that the process has written to.
const ballast: Buffer[] = [];
while (process.memoryUsage.rss() < SERVICE_BYTES) ballast.push(randomFillSync(Buffer.alloc(64 * 1024)));

const cwd = mkdtempSync(join(tmpdir(), 'hubo-launcher-'));
const env = { PATH: process.env.PATH };
const ways: Record<string, Run> = {
  'pooled shells': (argv) => launch(argv, { cwd }),
  'plain spawn': ([program = '', ...args]) => promisify(execFile)(program, args, { cwd, env }),
};

/** The programs that a snapshot runs when nothing has changed, which is the least that follows each `bash` step. */
async function snapshot(run: Run): Promise<void> {
  await run(['find', '.', '-path', './.git', '-prune', '-o', '!', '-type', 'f', '!', '-type', 'd', '-print0']);
  await Promise.all([
    run(['git', 'diff-files', '-z', '--name-only']),
    run(['git', 'ls-files', '-z', '--others', '--exclude-standard']),
  ]);
}

function median(values: number[]): string {
  return (values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN).toFixed(1);
}

try {
  writeFileSync(join(cwd, 'a.txt'), 'one\n');
  await launch(['sh', '-c', 'git init --quiet && git add .'], { cwd });
  const results = Object.entries(ways).map(([name, run]) => ({
    name,
    run,
    elapsedMs: [] as number[],
    blockedMs: [] as number[],
  }));
  // The two ways take turns, so that other load on the machine affects both alike.
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (const { run, elapsedMs, blockedMs } of results) {
      const before = performance.eventLoopUtilization();
      await snapshot(run);
      const { active, idle } = performance.eventLoopUtilization(before);
      elapsedMs.push(active + idle);
      blockedMs.push(active);
    }
  }
  const megabytes = Math.round(process.memoryUsage.rss() / 1024 / 1024);
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, ${megabytes} MB resident`);
  console.log(`The three programs of a snapshot, median of ${SAMPLES}:`);
  for (const { name, elapsedMs, blockedMs } of results) {
    console.log(`  ${name}: ${median(elapsedMs)} ms, with the event loop blocked for ${median(blockedMs)} ms`);
  }
} finally {
  rmSync(cwd, { recursive: true });
  // Using the ballast here keeps it from being collected during the measurement.
  ballast.length = 0;
}
