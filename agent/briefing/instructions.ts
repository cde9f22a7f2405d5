// The repository's instructions, each file given once: those of the root and of the user's folder at the start, and
// the others when a role first works on a file that they govern.

import picomatch from 'picomatch';
import type { InstructionScope } from '../../protocol/repository/baseline.ts';
import { cut } from '../../protocol/text/shorten.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { tagged } from './tags.ts';

const MAX_FILE_CHARACTERS = 64_000;

/** What governs these files, and has not been given yet. */
export function instructionsFor(attempt: AgentAttempt, conversation: Conversation, paths: string[]): Promise<string> {
  return give(attempt, conversation, [], (scope) => !isForStart(attempt, scope) && governsAny(scope, paths));
}

/** A new segment of a conversation also gets again what the earlier ones were given. */
export function openingInstructions(attempt: AgentAttempt, conversation: Conversation): Promise<string> {
  return give(attempt, conversation, conversation.state.instructed ?? [], (scope) => isForStart(attempt, scope));
}

async function give(
  { workspace, services }: AgentAttempt,
  { state }: Conversation,
  again: string[],
  applies: (scope: InstructionScope) => boolean,
): Promise<string> {
  const { scopes, texts } = await workspace.instructions();
  const given = new Set(state.instructed);
  const fresh = scopes.flatMap((scope) =>
    scope.paths.some((path) => !given.has(path)) && applies(scope)
      ? scope.paths.filter((path) => !given.has(path))
      : [],
  );
  state.instructed = [...new Set([...given, ...fresh])];
  const parts = [...new Set([...again, ...fresh])].map(async (path) =>
    tagged('instructions', cut(await services.redact(texts[path] ?? ''), MAX_FILE_CHARACTERS), path),
  );
  return (await Promise.all(parts)).join('\n\n');
}

function isForStart({ baseline }: AgentAttempt, scope: InstructionScope): boolean {
  return !scope.patterns.length && governsAny(scope, [`${baseline.startFolder ?? ''}/`]);
}

function governsAny({ folder, patterns }: InstructionScope, paths: string[]): boolean {
  const prefix = folder && `${folder}/`;
  const below = paths.filter((path) => path.startsWith(prefix));
  if (!below.length || !patterns.length) return below.length > 0;
  // The hosts differ on whether `*.ts` and `src` reach into folders. Giving a rule too often is the smaller mistake.
  const widened = patterns.flatMap((pattern) => {
    const bare = pattern.replace(/^\.?\/|\/$/g, '') || '**';
    return [bare.includes('/') ? bare : `**/${bare}`, `${bare}/**`];
  });
  const matches = picomatch(widened, { dot: true, nonegate: true });
  return below.some((path) => matches(path.slice(prefix.length)));
}
