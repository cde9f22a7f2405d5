// A user's machine: an empty home with one host in it, and `hubo` on the path. Hubo is not running yet.
import { chmodSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { startScriptedModel } from '../../demo/scripted-model.ts';
import { put, scratch } from '../support/repo.ts';
import { freePort, HUBO_BIN, until } from '../support/service.ts';
import { startHostModel } from './host-model.ts';

const DAEMON_TRIES = 4;

export async function setUpMachine(host, { hasKey = true } = {}) {
  if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run these tests with `npm run test:hosts`.');
  const [model, roles] = await Promise.all([startHostModel(host), startScriptedModel()]);
  const settings = host.settings(model.url);
  const engine = { type: 'anthropic', model: 'scripted', baseUrl: roles.url, apiKeyEnv: 'ANTHROPIC_API_KEY' };
  const home = put(scratch('home'), {
    ...settings.files,
    ...(hasKey && { '.local/share/hubo/config.json': JSON.stringify({ engines: { default: engine } }) }),
    // Only the key has to come through the host.
    'bin/hubo': `#!/bin/sh
export HUBO_PORT=${await freePort()} HUBO_TEMPORAL_PORT=${await freePort()} HUBO_TEMPORAL_UI_PORT=${await freePort()}
HUBO_TOOLS='${process.env.HUBO_TOOLS}' exec '${HUBO_BIN}' "$@"
`,
  });
  chmodSync(join(home, 'bin/hubo'), 0o755);

  const env = {
    HOME: home,
    PATH: `${home}/bin:${process.env.PATH}`,
    ...(hasKey && { ANTHROPIC_API_KEY: roles.key }),
    ...settings.env,
  };
  const CLONE = join(import.meta.dirname, '../..');
  const shell = (command) =>
    execa('sh', ['-ec', command], { cwd: home, env: { ...env, CLONE }, extendEnv: false, stdin: 'ignore' });
  let daemon: ReturnType<typeof shell> | undefined;
  /** OpenClaw gives up on its first start if the machine is busy, and is then started again as by a service manager. */
  async function startDaemon(triesLeft = DAEMON_TRIES) {
    const running = shell(`exec ${host.daemon.command}`);
    daemon = running;
    running.catch(() => {});
    const hasExited = () => running.exitCode !== null;
    const isSettled = async () =>
      hasExited() || (await fetch(host.daemon.ready).catch(() => {}))?.ok || sleep(1000, false);
    await until('the host to be ready', isSettled, 900_000);
    if (hasExited()) await (triesLeft > 1 ? startDaemon(triesLeft - 1) : running);
  }
  return {
    host,
    model,
    roles,
    env,
    shell,
    async install() {
      for (const command of host.install) await shell(command);
      if (host.daemon) await startDaemon();
    },
    async tearDown() {
      daemon?.kill();
      await daemon?.catch(() => {});
      await shell('hubo stop');
      model.stop();
      await roles.close();
    },
  };
}
