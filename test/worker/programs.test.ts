import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import which from 'which';
import { findSandboxPrograms, findTemporal } from '../../worker/programs.ts';
import { put, scratch } from '../support/repo.ts';

const INSTALL = `while [ "$1" != -p ]; do shift; done
mkdir -p "$2/bin"; printf '#!/bin/sh\\necho fetched' > "$2/bin/temporal"; chmod +x "$2/bin/temporal"`;

/** A machine whose PATH holds these scripts and little else. */
function machine(scripts) {
  const bin = scratch('bin');
  for (const name of ['mkdir', 'chmod']) symlinkSync(which.sync(name, { path: '/usr/bin:/bin' }), join(bin, name));
  for (const [name, script] of Object.entries(scripts)) {
    put(bin, { [name]: `#!/bin/sh\necho >> ${bin}/calls\n${script}` });
    chmodSync(join(bin, name), 0o755);
  }
  vi.stubEnv('PATH', bin);
  const said = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const calls = () => (existsSync(join(bin, 'calls')) ? readFileSync(join(bin, 'calls')).length : 0);
  return { bin, calls, said: () => said.mock.calls.join() };
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test('a program on PATH is used, and nothing is fetched', async () => {
  const { bin, calls } = machine({ temporal: '', micromamba: INSTALL });
  expect([await findTemporal(scratch()), calls()]).toEqual([join(bin, 'temporal'), 0]);
});

test('a missing program is fetched once, with a message', async () => {
  const { calls, said } = machine({ micromamba: INSTALL });
  const tools = join(scratch(), 'new');
  expect(execFileSync(await findTemporal(tools)).toString()).toBe('fetched\n');
  await findTemporal(tools);
  expect(calls()).toBe(1);
  expect(said()).toContain('Fetching temporal');
});

test('fetches at the same time all get the one copy that is kept', async () => {
  machine({ micromamba: INSTALL });
  const tools = scratch();
  const found = await Promise.all([1, 2, 3].map(() => findTemporal(tools)));
  expect(found).toEqual(Array(3).fill(join(tools, 'temporal/bin/temporal')));
  expect(readdirSync(tools)).toHaveLength(2);
});

test('what a killed fetch or a cache cleaner left is not used, and is cleared away', async () => {
  machine({ micromamba: INSTALL });
  const tools = put(scratch(), { 'temporal.fetch-killed/prefix/bin/temporal': 'half' });
  utimesSync(join(tools, 'temporal.fetch-killed'), 0, 0);
  rmSync(realpathSync(await findTemporal(tools)));
  expect(execFileSync(await findTemporal(tools)).toString()).toBe('fetched\n');
  expect(readdirSync(tools)).not.toContain('temporal.fetch-killed');
});

test('a fetch that fails says why, throws nothing and leaves nothing', async () => {
  const { said } = machine({ micromamba: 'echo no network >&2; exit 1', 'apt-get': 'exit 100' });
  const tools = scratch();
  expect(await findSandboxPrograms(tools)).toEqual({ bwrap: undefined });
  expect(said()).toMatch(/no network.*apt-get/s);
  expect(readdirSync(tools)).toEqual([]);
});
