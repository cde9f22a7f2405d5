// Ubuntu 24.04 and later let only a program with an AppArmor profile make the namespaces that the sandbox needs.
import { realpath } from 'node:fs/promises';
import { execa } from 'execa';
import which from 'which';
import { NoSandbox } from '../sandbox/no-sandbox.ts';
import { findSandboxPrograms } from './programs.ts';

const PROFILE_FILE = '/etc/apparmor.d/hubo-bwrap';
const PROBE = ['--unshare-user', '--unshare-net', '--ro-bind', '/', '/', 'true'];
const PROBE_TIMEOUT_MS = 20_000;

/** The next shell commands that the sandbox needs. None if AppArmor is not in its way, or nobody could run them. */
export async function commandsForAppArmor(tools: string): Promise<string[]> {
  // A container has no sudo, and the setting is its host's.
  if (!(await which('sudo', { nothrow: true }))) return [];
  const { bwrap } = await findSandboxPrograms(tools);
  if (!bwrap) return [];
  const { failed, stderr } = await execa(bwrap, PROBE, { reject: false, stdin: 'ignore', timeout: PROBE_TIMEOUT_MS });
  if (!failed || new NoSandbox(stderr).problem !== 'apparmor') return [];

  // The copy that Hubo fetched lies in a cache that any of the user's programs can change, so it gets no profile.
  const onPath = await which('bwrap', { nothrow: true });
  // From 25.04 on, Ubuntu's own has a profile already, and with a second one the kernel would apply neither.
  if (!onPath) return ['sudo apt-get install --yes bubblewrap'];
  const program = await realpath(onPath);
  // AppArmor would read other characters as a pattern.
  if (!/^[\w/.+ -]+$/.test(program)) return [];
  const profile = `abi <abi/4.0>,\nprofile hubo-bwrap "${program}" flags=(unconfined) {\n  userns,\n}`;
  return [
    `sudo tee ${PROFILE_FILE} >/dev/null <<'END'\n${profile}\nEND`,
    `sudo apparmor_parser --replace ${PROFILE_FILE}`,
  ];
}
