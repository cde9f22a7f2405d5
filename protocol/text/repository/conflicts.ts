// The sentences for a change that could not be applied.
import type { ApplyConflict } from '../../repository/plans.ts';
import { pathListText } from './paths.ts';

export function applyConflictText(conflict: ApplyConflict): string {
  switch (conflict.kind) {
    case 'conflicting_files':
      return `It conflicts with the working tree in: ${pathListText(conflict.paths)}. No file was changed.`;
    case 'no_working_tree':
      return 'The session has no working tree to apply the change to. Fetch its diff instead.';
    case 'repository_gone':
      return `${conflict.location} is no longer a git repository.`;
    case 'another_repository':
      return `${conflict.location} now holds another repository. No file was changed. Fetch the diff instead.`;
    case 'another_clone':
      return `${conflict.location} now holds another clone of the repository. No file was changed. Use \`hubo apply\` if it belongs there.`;
    case 'operation_under_way':
      return `\`git ${conflict.operation}\` is under way, and leaving it could wipe the change. No file was changed. End it, and apply again.`;
    case 'another_branch':
      return `The session began on ${conflict.atStart}, and the working tree is now on another branch, ${conflict.now}. No file was changed. Use \`hubo apply\` on the branch where it belongs.`;
    case 'write_failed':
      return `${conflict.complaint}. No file was changed.`;
    case 'error':
      return conflict.message;
    case 'recorded':
      return conflict.text;
  }
}
