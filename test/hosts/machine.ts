// A user's machine: an empty home with one host in it, and `hubo` on the path. Hubo is not running yet.
import { chmodSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { startScriptedModel } from '../../demo/scripted-model.ts';
import { put, scratch } from '../support/repo.ts';
import { freePort, HUBO_BIN } from '../support/service.ts';
import { startHostModel } from './host-model.ts';

export async function setUpMachine(host, { hasKey = true } = {}) {
  if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run these tests with `npm run test:hosts`.');
  const [model, roles] = await Promise.all([startHostModel(host), startScriptedModel()]);
  const settings = host.settings(model.url);
  // The host has its own key either way.
  const apiKeyEnv = hasKey ? 'ANTHROPIC_API_KEY' : 'UNSET_API_KEY';
  const engine = { type: 'anthropic', model: 'scripted', baseUrl: roles.url, apiKeyEnv };
  const home = put(scratch('home'), {
    ...settings.files,
    '.local/share/hubo/config.json': JSON.stringify({ engines: { default: engine } }),
    // Only the key has to come through the host.
    'bin/hubo': `#!/bin/sh
export HUBO_PORT=${await freePort()} HUBO_TEMPORAL_PORT=${await freePort()} HUBO_TEMPORAL_UI_PORT=${await freePort()}
HUBO_TOOLS='${process.env.HUBO_TOOLS}' exec '${HUBO_BIN}' "$@"
`,
  });
  chmodSync(join(home, 'bin/hubo'), 0o755);

  const env = { HOME: home, PATH: `${home}/bin:${process.env.PATH}`, ANTHROPIC_API_KEY: roles.key, ...settings.env };
  const CLONE = join(import.meta.dirname, '../..');
  const shell = (command) =>
    execa('sh', ['-c', command], { cwd: home, env: { ...env, CLONE }, extendEnv: false, stdin: 'ignore' });
  return {
    host,
    model,
    roles,
    env,
    shell,
    async tearDown() {
      await shell('hubo stop');
      model.stop();
      await roles.close();
    },
  };
}
