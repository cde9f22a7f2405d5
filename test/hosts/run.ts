// Fetches what the host tests need, and then runs them where there is no network but loopback.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { readEnvironment } from '../../service/settings/environment.ts';
import { startService } from '../support/service.ts';

if (process.platform !== 'linux') throw new Error('These tests need Linux, for its namespaces.');

const { tools } = readEnvironment();
const cache = `${tools}-hosts`;
mkdirSync(cache, { recursive: true });
copyFileSync(join(import.meta.dirname, 'versions.json'), join(cache, 'package.json'));
await execa({ cwd: cache, stdio: 'inherit' })`npm install --ignore-scripts --no-audit --no-fund --loglevel=error`;
// A first start fetches Temporal and the sandbox's programs.
await (await startService()).stop();

// With no install scripts run, two hosts' programs are only in their platform's package.
const programs = [`@anthropic-ai/claude-code-linux-${process.arch}`, `opencode-linux-${process.arch}/bin`, '.bin'];
const env = {
  PATH: `${programs.map((folder) => join(cache, 'node_modules', folder)).join(':')}:/usr/bin:/bin:/usr/sbin:/sbin`,
  HUBO_TOOLS: tools,
  NO_COLOR: process.env.NO_COLOR,
};
// When the process namespace ends, so does whatever a host left running.
const namespaces = ['--net', '--pid', '--fork', '--mount-proc', '--kill-child'];
if (process.getuid() !== 0) namespaces.push('--map-root-user');
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--config=test/hosts/vitest.config.ts'];
const inside = ['sh', '-c', 'ip link set lo up && "$@"', 'sh', ...vitest, ...process.argv.slice(2)];
const options = { env, extendEnv: false, stdio: 'inherit', reject: false };
process.exitCode = (await execa('unshare', [...namespaces, ...inside], options)).exitCode ?? 1;
