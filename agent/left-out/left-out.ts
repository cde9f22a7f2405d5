// The worker's new files that are no part of its change: what a check left behind, and source that git ignores.
// It is told of both as they appear, and the user is told in the result of whatever may have been meant.

import { join } from 'node:path';
import type { ToolCall } from '../../protocol/conversation.ts';
import { checkCommands, setupOf } from '../../protocol/ledger/ledger.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import { ignoredSourcesNote, leftoversNote } from '../../protocol/text/repository/left-out.ts';
import { writePack } from '../../store/cluster/packs.ts';
import type { LeftOut } from '../../store/state.ts';
import { statOf } from '../../workspace/git/system/disk.ts';
import type { MadeFile, Sieve } from '../../workspace/workspace.ts';
import type { AgentAttempt } from '../attempt.ts';
import { inCheckout } from '../conversation/checkouts.ts';
import type { SessionOutput } from '../tools/session-tool.ts';
import { stepsOfChecks } from './check-steps.ts';
import { isLeftover, isSource, mayHoldSource } from './file-kinds.ts';
import { addedToGit, isAmong, type Purpose, purposeOf } from './purpose.ts';

/** The lists are part of the session's state, which is rewritten at every step. */
const MAX_REMEMBERED = 100;

/**
 * The snapshot after a call that may have changed files. It adds to the worker's result what was left out. If a report
 * follows in the same reply, the worker has not read that when it reports, so the user is told.
 */
export async function snapshotAfter(
  attempt: AgentAttempt,
  side: Side,
  call: ToolCall,
  outcome: SessionOutput,
  reportFollows: boolean,
): Promise<{ tree: string; leftOut?: LeftOut }> {
  const checkout = attempt.workspace.checkout(side);
  if (!MODES[attempt.ledger.mode][side].writes) return { tree: await checkout.snapshot() };
  const command = call.name === 'bash' ? outcome.ran?.command : undefined;
  const kept = command ? addedToGit(command) : [];
  const checks = checkCommands(attempt.ledger);
  const { others, named } = purposeOf(command ?? '', { checks, steps: [] });
  const { tree, leftovers, ignored } = await checkout.sift({
    command,
    // A service may have written too.
    edited: attempt.ledger.terms.services?.length ? undefined : outcome.path,
    keeps: (path) => path === outcome.path || isAmong(path, kept),
    leftoversAmong: leftoversBy(attempt, checks),
    entersIgnored: others === 'unknown' || named.length ? mayHoldSource : undefined,
  });

  const earlier = attempt.state.leftOut?.ignored ?? [];
  const edited = outcome.path && tree === attempt.latestTree ? [{ path: outcome.path, command }] : [];
  const setup = setupOf(attempt.ledger.terms).map((one) => one.command);
  const sources = await filterByPurpose(attempt, [...checks, ...setup], [...ignored, ...edited], isSource);
  // A file that a rebuilt checkout has lost must still be named, so only the worker's own removal clears one.
  const mayHaveRemoved = /\b(?:rm|mv|clean)\b/.test(command ?? '');
  const present = [...new Set([...earlier, ...sources])]
    .filter((path) => !mayHaveRemoved || statOf(join(checkout.sandboxPaths.root, path)))
    .slice(0, MAX_REMEMBERED);
  const inTree = new Set(present.length ? await attempt.workspace.files(tree, present) : []);
  const stillIgnored = present.filter((path) => !inTree.has(path));

  // The file tools say for themselves that their file is ignored.
  const untold = stillIgnored.filter((path) => !earlier.includes(path) && path !== outcome.path);
  if (leftovers.length) outcome.text += `\n${leftoversNote(leftovers)}`;
  if (untold.length) outcome.text += `\n${ignoredSourcesNote(untold)}`;
  const unread = reportFollows ? leftovers : [];
  const isSame = !earlier.length && !stillIgnored.length && !unread.length;
  return {
    tree,
    leftOut: isSame ? undefined : { ...withUnannounced(attempt.state.leftOut, unread), ignored: stillIgnored },
  };
}

/** A report may name a check that the worker has run before, when nobody knew it for one. */
export async function siftBeforeReport(attempt: AgentAttempt, reportedChecks: string[] = []): Promise<void> {
  const known = checkCommands(attempt.ledger);
  if (reportedChecks.every((check) => known.includes(check))) return;
  await inCheckout(attempt, 'author', async (checkout) => {
    const leftoversAmong = leftoversBy(attempt, [...known, ...reportedChecks]);
    const { tree, leftovers } = await checkout.sift({ judgesAll: true, keeps: () => false, leftoversAmong });
    if (!leftovers.length) return;
    const pack = await attempt.packToStore(tree, attempt.latestTree);
    await attempt.change(async (draft) => {
      const { state } = draft;
      state.trees.author = tree;
      state.leftOut = withUnannounced(state.leftOut, leftovers);
      await writePack(draft, pack);
    });
  });
}

function withUnannounced(leftOut: LeftOut | undefined, paths: string[]): LeftOut {
  return {
    ...leftOut,
    unannounced: [...new Set([...(leftOut?.unannounced ?? []), ...paths])].slice(0, MAX_REMEMBERED),
  };
}

function leftoversBy(attempt: AgentAttempt, checks: string[]): Sieve['leftoversAmong'] {
  return (files) => filterByPurpose(attempt, checks, files, (path, purpose) => !!purpose && isLeftover(path, purpose));
}

async function filterByPurpose(
  { workspace, latestTree }: AgentAttempt,
  checks: string[],
  files: MadeFile[],
  test: (path: string, purpose?: Purpose) => boolean,
): Promise<string[]> {
  const commands = [...new Set(files.flatMap(({ command }) => command ?? []))];
  const read = async (path: string) => (await workspace.readFiles(latestTree, [path]))[0]?.toString();
  const steps = commands.length ? await stepsOfChecks(checks, read) : [];
  const purposes = new Map<string | undefined, Purpose>(
    commands.map((one) => [one, purposeOf(one, { checks, steps })]),
  );
  return files.flatMap(({ path, command }) => (test(path, purposes.get(command)) ? path : []));
}
