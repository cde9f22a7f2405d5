// The sentences for a change that could not be applied.
import type { ApplyConflict } from '../repository/plans.ts';
import { pathListText } from './repository-paths.ts';

export function applyConflictText(conflict: ApplyConflict): string {
  switch (conflict.kind) {
    case 'conflicting_files':
      return `It conflicts with the working tree in: ${pathListText(conflict.paths)}. No file was changed.`;
    case 'no_working_tree':
      return 'The session has no working tree to apply the change to. Fetch its diff instead.';
    case 'repository_gone':
      return `${conflict.location} is no longer a git repository.`;
    case 'write_failed':
      return `${conflict.complaint}. No file was changed.`;
    case 'error':
      return conflict.message;
    case 'recorded':
      return conflict.text;
  }
}
