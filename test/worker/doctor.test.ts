import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { configSchema } from '../../protocol/api/config.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { diagnose } from '../../worker/doctor.ts';
import { findSandboxPrograms } from '../../worker/programs.ts';
import { put, scratch } from '../support/repo.ts';

const config = configSchema.parse({
  engines: {
    hosted: { type: 'anthropic', model: 'm', apiKeyEnv: 'DOCTOR_KEY' },
    local: { type: 'openai', model: 'm' },
  },
});

afterEach(() => void vi.unstubAllEnvs());

test('a machine that has everything is found healthy, and the key is not shown', async () => {
  const environment = { ...readEnvironment(), home: join(scratch(), 'home'), temporalAddress: 'temporal.example:7233' };
  await findSandboxPrograms(environment.tools);
  vi.stubEnv('DOCTOR_KEY', 'canary');
  const found = await diagnose(environment, config);
  expect(found.filter(({ ok }) => !ok)).toEqual([]);
  expect(found.map(({ name }) => name).join()).toBe('Node,git,Temporal,sandbox,home,agents,engine hosted,engine local');
  expect(found.find(({ name }) => name === 'sandbox').detail).toContain('ran commands and a service');
  expect(JSON.stringify(found)).not.toContain('canary');
});

test('each missing piece comes with the command that fixes it', async () => {
  const folder = put(scratch(), { git: '#!/bin/sh\necho git version 2.9.5', file: '' });
  chmodSync(join(folder, 'git'), 0o755);
  vi.stubEnv('PATH', folder);
  const found = await diagnose(readEnvironment({ HUBO_HOME: join(folder, 'file/home'), HUBO_TOOLS: folder }), config);
  expect(Object.fromEntries(found.filter(({ ok }) => !ok).map(({ name, remedy }) => [name, remedy]))).toEqual({
    git: expect.stringContaining('install git'),
    Temporal: expect.stringContaining('hubo serve'),
    sandbox: expect.stringContaining('install bubblewrap'),
    home: expect.stringContaining('HUBO_HOME'),
    'engine hosted': expect.stringContaining('export DOCTOR_KEY='),
  });
});

test("Temporal's own download counts once it is whole", async () => {
  vi.stubEnv('PATH', scratch());
  const isFound = async (name) => {
    const HUBO_TOOLS = put(scratch(), { [`temporal-download/${name}`]: '' });
    const found = await diagnose(readEnvironment({ HUBO_HOME: scratch(), HUBO_TOOLS }), config);
    return found.find((diagnosis) => diagnosis.name === 'Temporal').ok;
  };
  expect([await isFound('temporal.downloading'), await isFound('temporal')]).toEqual([false, true]);
});

test('the agents on PATH are named, with the command that needs no key', async () => {
  const folder = put(scratch(), { codex: '', gemini: '' });
  for (const name of ['codex', 'gemini']) chmodSync(join(folder, name), 0o755);
  vi.stubEnv('PATH', folder);
  const found = await diagnose(readEnvironment({ HUBO_HOME: scratch(), HUBO_TOOLS: scratch() }), config);
  expect(found.find(({ name }) => name === 'agents').detail).toContain('--author codex --challenger gemini');
});
