// What the sandbox adds to a command, and what redaction costs, each beside the time without it.
//   npx tsx dev/bench/sandbox.ts
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createRedactor } from '../../service/redaction.ts';
import { makeSandboxPaths, realSandbox } from '../../test/support/sandbox.ts';

const RUNS = 41;

const home = mkdtempSync(join(tmpdir(), 'hubo-bench-'));
const sandbox = await realSandbox(home);
const { signal } = new AbortController();
const checkout = makeSandboxPaths(home);
const run = (registries: boolean, sandboxPaths = checkout) =>
  sandbox.run({ command: 'true', sandboxPaths, registries, timeoutMs: 10_000, signal });
const redact = createRedactor(['a-key-of-the-service']);
const code = readFileSync(import.meta.filename, 'utf8');
const [short, megabyte, tenMegabytes] = [1e3, 1e6, 1e7].map((length) => ''.padEnd(length, code));

const jobs: Record<string, () => Promise<unknown>> = {
  'a command with no sandbox': () => promisify(execFile)('bash', ['--norc', '-c', 'true']),
  'in the sandbox': () => run(false),
  'with hosts in reach': () => run(true),
  "a checkout's first": () => run(false, makeSandboxPaths(home)),
  'redacting 1 KB': () => redact(short ?? ''),
  'redacting 1 MB': () => redact(megabyte ?? ''),
  'redacting 10 MB': () => redact(tenMegabytes ?? ''),
};

const rows: Record<string, { 'median ms': number }> = {};
for (const [name, job] of Object.entries(jobs)) {
  const times: number[] = [];
  while (times.length < RUNS) {
    const start = performance.now();
    await job();
    times.push(performance.now() - start);
  }
  rows[name] = { 'median ms': Number(times.sort((a, b) => a - b)[RUNS >> 1]?.toFixed(2)) };
}
console.table(rows);
rmSync(home, { recursive: true });
