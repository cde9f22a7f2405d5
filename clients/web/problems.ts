// Says what went wrong in the page's words. The API's own are for programmers, and name headers and fields.
import { ApiError } from '../client.ts';

/** Something for the user to correct. `field` is the name of a form's field, which is its path in the request. */
export class Mistake extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

const REWORDED: Record<string, [text: string, field?: string]> = {
  unauthorized: ['This browser is no longer signed in. Reload the page, and sign in again.'],
  session_not_found: ['There is no such session. It may have been deleted.'],
  session_ended: ['The session has ended meanwhile.'],
  already_decided: ['This has been answered elsewhere meanwhile.'],
  escalation_not_open: ['The session no longer waits for this.'],
  repo_not_allowed: ["Hubo's config.json does not let sessions use this repository.", 'repo'],
  body_too_large: ['This is too long. Text may take 1 MB, and attachments 20 MB more.'],
};

export function explain(error: unknown): Mistake {
  if (error instanceof Mistake) return error;
  if (!(error instanceof ApiError)) return new Mistake('Hubo did not answer. See that it is running, then try again.');
  const { code, detail, errors: [first] = [] } = error.problem;
  if (first) return new Mistake(asSentence(first.reason), first.field.replace(/^amend\./, ''));
  return new Mistake(...(REWORDED[code] ?? [detail]));
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.problem.code === code;
}

function asSentence(reason: string): string {
  return `${reason.charAt(0).toUpperCase()}${reason.slice(1).replace(/\.?$/, '.')}`;
}
