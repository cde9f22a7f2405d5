// `--post`: puts an agreed review's findings on its pull request, each of them once.

import { createHash } from 'node:crypto';
import type { Finding, Session } from '../../../protocol/api/session.ts';
import { findingComment, reviewComment } from '../../../protocol/text/formats/github.ts';
import { CommandError } from '../exit.ts';
import { GitHubRepository } from './github.ts';

/** With more, their marks would not fit in the review's body, and each would be too short to read. */
const MAX_FINDINGS_IN_BODY = 100;

/** Throws if the session is not the review of a pull request. */
export function pullRequestOf({ id, github }: Session): { url: string; commit: string; path: string } {
  const number = github?.commit && /\/pull\/(\d+)$/.exec(github.url)?.[1];
  if (!github?.commit || !number)
    throw new CommandError(`--post needs a review that was started with --pr, and ${id} is not one.`);
  return { url: github.url, commit: github.commit, path: `/pulls/${number}` };
}

export function postReview(session: Session): void {
  const { url, commit, path } = pullRequestOf(session);
  const github = GitHubRepository.at(url);
  const bodies = (list: string) =>
    github.list<{ body: string | null }>(`${path}/${list}?per_page=100`).map(({ body }) => body);
  const posted = [...bodies('reviews'), ...bodies('comments')].join('\n');
  const open = session.findings.filter(({ status }) => status === 'open');
  const fresh = open.filter((finding) => !marksOf(finding, commit).some((mark) => posted.includes(mark)));
  if (!fresh.length && posted.includes(markOf(commit))) {
    console.error(`The pull request has this review already: ${url}`);
    return;
  }

  // GitHub refuses a whole review if one comment is outside the diff, which it gives only for the latest commit.
  const isLatest = github.get<{ head: { sha: string } }>(path).head.sha === commit;
  const files = isLatest ? github.list<{ filename: string; patch?: string }>(`${path}/files?per_page=100`) : [];
  const onLines = fresh.filter(({ location }) =>
    files.some(({ filename, patch }) => filename === location?.path && hasLine(patch ?? '', location.line)),
  );
  const textOf = (finding: Finding, sharers = 1): string =>
    [findingComment(finding, sharers), ...marksOf(finding, commit)].join('\n\n');
  const others = fresh.filter((finding) => !onLines.includes(finding));
  const inBody = others.slice(0, MAX_FINDINGS_IN_BODY);
  github.send('POST', `${path}/reviews`, {
    commit_id: commit,
    event: 'COMMENT',
    body: [
      reviewComment(session, open.length - fresh.length),
      ...inBody.map((finding) => textOf(finding, inBody.length)),
      markOf(commit),
    ].join('\n\n'),
    comments: onLines.map((finding) => ({ ...finding.location, side: 'RIGHT', body: textOf(finding) })),
  });
  console.error(`Posted the review on ${url}`);
  if (others.length > inBody.length)
    console.error(
      `${others.length - inBody.length} findings did not fit. To post them: hubo watch ${session.id} --post`,
    );
}

/** A finding is the same as an earlier one if it says the same of a file, or is on the same line of the same commit. */
function marksOf({ location, claim }: Finding, commit: string): string[] {
  return [markOf(location?.path, claim), ...(location ? [markOf(commit, location.path, location.line)] : [])];
}

function markOf(...parts: unknown[]): string {
  return `<!-- hubo ${createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16)} -->`;
}

function hasLine(patch: string, line: number): boolean {
  const hunks = [...patch.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)];
  return hunks.some(([, start, count = '1']) => line >= Number(start) && line < Number(start) + Number(count));
}
