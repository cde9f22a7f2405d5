// At a terminal, offers to run as root what the sandbox needs on Ubuntu 24.04.
import { spawnSync } from 'node:child_process';
import type { Environment } from '../../../service/settings/environment.ts';
import { print } from '../terminal/layout.ts';
import { canAsk, discardTypeAhead, prompter } from '../terminal/prompt.ts';

const CAUSE =
  "Hubo's sandbox cannot start, because AppArmor lets only programs with a profile make a user namespace. " +
  'It needs an installed bubblewrap with such a profile, for all users of this machine. This step needs root:\n';
const LATER = 'Until the sandbox starts, sessions wait. `hubo doctor` asks again.';

/** Tells whether it changed anything. */
export async function offerToAllowSandbox(environment: Environment, signal?: AbortSignal): Promise<boolean> {
  const { tools } = environment;
  if (process.platform !== 'linux' || !canAsk()) return false;
  const { commandsForAppArmor } = await import('../../../worker/apparmor.ts');
  const commands = await commandsForAppArmor(tools);
  if (!commands.length) return false;

  await discardTypeAhead();
  print(process.stderr, CAUSE);
  // Not wrapped, so that they can be copied.
  console.error(`${commands.join('\n')}\n`);
  if ((await prompter(signal).choose(['Run them now', 'Go on without them'])) !== 0) {
    print(process.stderr, LATER);
    return false;
  }
  // Standard output may be a pipe that is meant for the command's result.
  const { status } = spawnSync('/bin/sh', ['-ec', commands.join('\n')], { stdio: [0, 2, 2] });
  const next = status === 0 ? await commandsForAppArmor(tools) : commands;
  if (next.length && next[0] !== commands[0]) return offerToAllowSandbox(environment, signal);
  const works = !next.length;
  print(process.stderr, works ? 'Done. AppArmor now allows the sandbox.' : `That did not work. ${LATER}`);
  return works;
}
