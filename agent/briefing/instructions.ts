// The repository's AGENTS.md and CLAUDE.md files, each given once: the root's at the start, and a folder's when a role
// first works below it.

import { foldersAbove } from '../../protocol/repository/paths.ts';
import { cut } from '../../protocol/text/shorten.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { tagged } from './tags.ts';

const MAX_FILE_CHARACTERS = 64_000;

export function instructionsFor(attempt: AgentAttempt, { state }: Conversation, paths: string[]): Promise<string> {
  const known = new Set(state.folders);
  const fresh = [...new Set(paths.flatMap(foldersAbove))].filter((folder) => !known.has(folder));
  state.folders = [...state.folders, ...fresh];
  return instructionsOf(attempt, fresh);
}

export async function instructionsOf({ workspace, services }: AgentAttempt, folders: string[]): Promise<string> {
  const files = folders.length ? await workspace.instructions(folders) : [];
  const texts = files.map(async ({ path, text }) =>
    tagged('instructions', cut(await services.redact(text), MAX_FILE_CHARACTERS), path),
  );
  return (await Promise.all(texts)).join('\n\n');
}
