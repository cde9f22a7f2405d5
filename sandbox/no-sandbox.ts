// Why the sandbox would not start, as something that a person can act on.
import { Blocked } from '../service/errors.ts';

const REMEDIES: [symptom: RegExp, remedy: string][] = [
  [
    /bwrap: (?:not found|No such file)/,
    'Install bubblewrap: `sudo apt-get install bubblewrap` or `sudo dnf install bubblewrap`. Without root, install micromamba and start Hubo again, which then fetches it.',
  ],
  [
    /uid map|RTM_NEWADDR/,
    'AppArmor keeps bubblewrap from making a user namespace. Give it a profile as docs/sandbox.md shows, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  ],
  [
    /namespace|mount proc|pivot_root|make \/ slave/,
    "Allow user namespaces: `sudo sysctl user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1`. In a container, use the `security_opt` settings of Hubo's docker-compose.yml.",
  ],
];

export class NoSandbox extends Blocked {
  readonly remedy: string;

  /** `symptom` is the sandbox program's own message. */
  constructor(readonly symptom: string) {
    const remedy =
      REMEDIES.find(([pattern]) => pattern.test(symptom))?.[1] ?? 'Mend that, and check with `hubo doctor`.';
    super(`No command can run, because the sandbox does not start (${symptom}). ${remedy}`);
    this.remedy = remedy;
  }
}
