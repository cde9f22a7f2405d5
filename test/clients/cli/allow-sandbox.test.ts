// Ubuntu 24.04 is played by stand-in programs. This `sudo` only writes down what it was asked to run.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { put, scratch } from '../../support/repo.ts';
import { freePort } from '../../support/service.ts';
import { atTerminal, hubo } from './hubo.ts';

const RESTRICTED = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const SUDO = `echo "$*" >> "$HOME/asked"
case $1 in tee) cat > "$HOME/profile" ;; apparmor_parser) : > "$HOME/allowed" ;; esac`;

async function ubuntu({ bwrapAt = 'bin/bwrap', complaint = RESTRICTED, sudo = SUDO } = {}) {
  const scripts = {
    'bin/sudo': sudo,
    [bwrapAt]: `[ -e "\${0%%/machine/*}/machine/allowed" ] || { echo '${complaint}' >&2; exit 1; }`,
  };
  const home = join(scratch(), 'machine');
  for (const [path, script] of Object.entries(scripts)) {
    chmodSync(join(put(home, { [path]: `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n` }), path), 0o755);
  }
  for (const name of ['script', 'stty']) {
    chmodSync(join(put(home, { [`bin/${name}`]: `#!/bin/sh\nexec ${which.sync(name)} "$@"\n` }), 'bin', name), 0o755);
  }
  const env = {
    PATH: join(home, 'bin'),
    HOME: home,
    // No service can start here, so each command ends soon after the question.
    HUBO_DATABASE_URL: 'not a database',
    HUBO_HOME: join(home, 'hubo'),
    HUBO_TOOLS: join(home, 'tools'),
    HUBO_PORT: `${await freePort()}`,
  };
  const read = (name) => (existsSync(join(home, name)) ? readFileSync(join(home, name), 'utf8') : '');
  return { env, home, read };
}

describe.runIf(process.platform === 'linux')('where AppArmor restricts user namespaces', () => {
  test.each(['list', 'serve', 'doctor'])(
    'hubo %s shows the commands, and runs those once the user agrees',
    async (command) => {
      const { env, home, read } = await ubuntu();
      const terminal = atTerminal([command], { env });
      await terminal.waitFor('Run them now');
      expect(read('asked')).toBe('');
      await terminal.answer('Choose a or b', 'a');
      await terminal.waitFor('AppArmor now allows the sandbox');
      await terminal.exitCode();
      expect(read('asked')).toBe(
        'tee /etc/apparmor.d/hubo-bwrap\napparmor_parser --replace /etc/apparmor.d/hubo-bwrap\n',
      );
      expect(read('profile')).toContain(`profile hubo-bwrap "${home}/bin/bwrap" flags=(unconfined) {\n  userns,`);
      expect(terminal.text()).toContain(`<<'END'\n${read('profile')}END\nsudo apparmor_parser --replace`);
    },
  );

  test('a fetched bubblewrap gets no profile, and a refusal runs nothing', async () => {
    const { env, read } = await ubuntu({ bwrapAt: 'tools/bwrap/bin/bwrap' });
    const terminal = atTerminal(['doctor'], { env });
    await terminal.answer('Choose a or b', 'b');
    await terminal.exitCode();
    expect(terminal.text()).toMatch(/sudo apt-get install --yes bubblewrap\n.*asks again/s);
    expect(read('asked')).toBe('');
  });

  test.each([
    ['24.04', ':', ['apt-get', 'tee', 'apparmor_parser']],
    ['25.04', ': > "$HOME/allowed"', ['apt-get']],
  ])("Ubuntu's own bubblewrap gets a profile only if it needs one: %s", async (_, shipped, asked) => {
    const install = `if [ $1 = apt-get ]; then cp "$HOME/tools/bwrap/bin/bwrap" "$HOME/bin"; ${shipped}; fi`;
    const { env, read } = await ubuntu({ bwrapAt: 'tools/bwrap/bin/bwrap', sudo: `${SUDO}\n${install}` });
    const terminal = atTerminal(['doctor'], { env });
    await terminal.answer('Choose a or b', 'a');
    if (asked.length > 1) await terminal.answer('Choose a or b', 'a');
    await terminal.waitFor('AppArmor now allows the sandbox');
    await terminal.exitCode();
    expect(read('asked').match(/^\S+/gm)).toEqual(asked);
  });

  test('a command that fails is the last', async () => {
    const { env, read } = await ubuntu({ sudo: `${SUDO}; exit 1` });
    const terminal = atTerminal(['doctor'], { env });
    await terminal.answer('Choose a or b', 'a');
    await terminal.waitFor('That did not work');
    await terminal.exitCode();
    expect(read('asked')).toBe('tee /etc/apparmor.d/hubo-bwrap\n');
  });

  test('nothing is asked without a terminal, or when the sandbox fails for another reason', async () => {
    const { stdout, stderr } = await hubo(['doctor'], { env: (await ubuntu()).env });
    const terminal = atTerminal(['doctor'], { env: (await ubuntu({ complaint: 'bwrap: pivot_root: No' })).env });
    await terminal.exitCode();
    expect(stderr + terminal.text()).not.toContain('Run them now');
    expect(stdout).toContain('Run `hubo doctor` at a terminal');
  });
});
