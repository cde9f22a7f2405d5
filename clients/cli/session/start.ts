// `hubo run` and `hubo review`.

import { randomUUID } from 'node:crypto';
import type { SessionRequest } from '../../../protocol/api/request.ts';
import type { OutputFlags } from '../commands/options.ts';
import { CommandError } from '../exit.ts';
import { withIssue, withPullRequest } from '../merge/sources.ts';
import { connect } from '../service/connect.ts';
import { printJson } from '../terminal/style.ts';
import { find } from './find.ts';
import { type ReviewFlags, type RunFlags, reviewRequest, runRequest } from './request.ts';
import { retryThroughOutage } from './retry.ts';
import { watchSession } from './watch.ts';

type StartFlags = OutputFlags & { detach?: boolean };

export async function run(task: string | undefined, flags: RunFlags & StartFlags): Promise<void> {
  const request = await runRequest(task, flags);
  await start(flags.issue ? withIssue(request, flags.issue) : request, flags);
}

export async function review(paths: string[], flags: ReviewFlags & StartFlags): Promise<void> {
  if (flags.post && !flags.pr) throw new CommandError('--post needs --pr.');
  const request = await reviewRequest(paths, flags);
  await start(flags.pr ? withPullRequest(request, flags.pr) : request, flags);
}

async function start(request: SessionRequest, flags: StartFlags): Promise<void> {
  const client = await connect();
  const from = request.from === undefined ? undefined : (await find(client, request.from)).id;
  // With the key, a request whose answer was lost can be sent again without paying for two sessions.
  const key = randomUUID();
  const session = await retryThroughOutage(() => client.start({ ...request, from }, key));
  if (!flags.detach) await watchSession(client, session, flags);
  else if (flags.json) printJson(session);
  else console.log(session.id);
}
