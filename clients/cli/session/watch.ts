// `hubo watch`, which `run`, `review` and `decide --watch` end in.

import type { Session } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import type { Client } from '../../client.ts';
import type { OutputFlags } from '../commands/options.ts';
import { CommandError, EXIT, exitCodeOfSession } from '../exit.ts';
import { postReview, pullRequestOf } from '../merge/post.ts';
import { catchInterruption } from '../terminal/interruption.ts';
import { print } from '../terminal/layout.ts';
import { canAsk } from '../terminal/prompt.ts';
import { printOutcome } from '../terminal/reports.ts';
import { printJson } from '../terminal/style.ts';
import { askUser } from './ask.ts';
import { open } from './find.ts';
import { type FollowOptions, follow } from './follow.ts';
import { printNextSteps } from './next-steps.ts';
import { spendingOf } from './progress.ts';
import { rememberAnswer } from './remember.ts';
import { retryThroughOutage } from './retry.ts';

export async function watch(id: string, flags: OutputFlags): Promise<void> {
  const { client, session } = await open(id);
  await watchSession(client, session, flags);
}

export async function watchSession(
  client: Client,
  session: Session,
  flags: OutputFlags,
  resume?: Pick<FollowOptions, 'shownEntries'>,
): Promise<void> {
  if (flags.post) pullRequestOf(session);
  const { signal, release } = catchInterruption();
  await printSessionLink(client, session);
  const answer = canAsk() && flags.input !== false ? askUser : undefined;
  const onDecided = flags.remember ? rememberAnswer : undefined;
  const latest = await follow(client, session, { ...resume, answer, onDecided, takesNotes: !!answer, signal }).catch(
    (error: Error) => {
      throw new CommandError(`${error.message} The session is kept: hubo watch ${session.id}`, EXIT.failed);
    },
  );
  release();
  const detached = signal.aborted && !hasEnded(latest.status);
  process.exitCode = detached ? EXIT.detached : exitCodeOfSession(latest, flags.failOn);

  if (flags.json) printJson(latest);
  if (flags.sarif && latest.status === 'agreed') {
    // Only then: an upload of a review that did not finish would close the alerts that it never got to.
    printJson(JSON.parse(await retryThroughOutage(() => client.sarif(latest.id))));
  }

  if (detached) print(process.stderr, '\nDetached. The session goes on without this terminal.');
  else printOutcome(flags.json || flags.sarif ? process.stderr : process.stdout, latest);
  print(process.stderr, `\n${spendingOf(latest)}`);
  printNextSteps(latest);
  if (flags.post && latest.status === 'agreed') postReview(latest);
  else if (flags.post && !hasEnded(latest.status))
    console.error(`To post it once it is agreed: hubo watch ${latest.id} --post`);
}

export async function printSessionLink(client: Client, { id, title, links }: Session): Promise<void> {
  // A link that signs in is for the person at the terminal, not for a log that others read.
  const link = process.stderr.isTTY ? await client.signInUrl(id).catch(() => links.web) : links.web;
  console.error(`Session ${id}\n${asPlainText(link)}`);
  print(process.stderr, `> ${asPlainText(title)}\n`);
}
