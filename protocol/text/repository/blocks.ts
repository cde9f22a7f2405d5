// The sentences for a problem with a workspace or the sandbox. Each names the cause and the remedy.
import type { DiskExcess, SandboxProblem, WorkspaceBlock } from '../../repository/blocks.ts';
import { failureOf } from './failures.ts';

export const SANDBOX_REMEDIES: Record<SandboxProblem, string> = {
  not_installed:
    'Install bubblewrap: `sudo apt-get install bubblewrap` or `sudo dnf install bubblewrap`. Without root, install micromamba and start Hubo again, which then fetches it.',
  no_nsenter: 'Services need nsenter: `sudo apt-get install util-linux` or `sudo dnf install util-linux`.',
  apparmor:
    'AppArmor keeps bubblewrap from making a user namespace. Run `hubo doctor` at a terminal: it shows the commands that allow that, and offers to run them. For a container, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` on its host.',
  no_user_namespaces:
    "Allow user namespaces: `sudo sysctl user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1`. In a container, use the `security_opt` settings of Hubo's docker-compose.yml.",
  unknown: 'Fix that, and check with `hubo doctor`.',
};

export function workspaceBlockText(block: WorkspaceBlock): string {
  switch (block.kind) {
    case 'rebuild_failed': {
      const remedy = `Make ${block.location} available to this worker, with the commit ${block.commit}, and try again.`;
      return `The session's files could not be rebuilt on this worker. ${failureOf(block.cause).message} ${remedy}`;
    }
    case 'workspace_lost': {
      const left = block.hasDiff
        ? '`hubo diff` still gives the change as it was last stored'
        : 'No diff of a change is stored';
      return `The session's files in ${block.folder} are gone, and the repository does not have all that is needed to rebuild them. ${left}. Put the folder back and try again, or cancel the session and start a new one.`;
    }
    case 'disk_limit':
      return `${diskExcessText(block)} Raise that limit, or install less.`;
    case 'no_sandbox':
      return `No command can run, because the sandbox does not start (${block.symptom}). ${SANDBOX_REMEDIES[block.problem]}`;
  }
}

export function diskExcessText({ megabytes, maxMegabytes }: DiskExcess): string {
  return `The session takes ${megabytes} MB of disk, and limits.sessionDiskMegabytes in config.json allows ${maxMegabytes}.`;
}
