import type { z } from 'zod';

const MAX_SHOWN = 10;

interface Issue extends Pick<z.core.$ZodIssue, 'path' | 'message'> {
  code: string;
  origin?: string;
  minimum?: number;
  maximum?: number;
  inclusive?: boolean;
}

/** One sentence that names each field which failed a schema, and why. */
export function describeIssues(issues: readonly Pick<z.core.$ZodIssue, 'path' | 'message'>[]): string {
  return issues
    .slice(0, MAX_SHOWN)
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}

/** The same for a form, which has its own name for each field. */
export function fieldErrors(issues: Issue[]): { field: string; reason: string }[] {
  return issues.slice(0, MAX_SHOWN).map((issue) => ({ field: issue.path.join('.'), reason: reasonOf(issue) }));
}

function reasonOf({ code, origin = '', minimum, maximum, inclusive, message }: Issue): string {
  if (code !== 'too_small' && code !== 'too_big') return message;
  const bound =
    code === 'too_small'
      ? `${inclusive ? 'at least' : 'more than'} ${minimum}`
      : `${inclusive ? 'at most' : 'less than'} ${maximum}`;
  const unit = { array: 'entries', string: 'characters' }[origin];
  return unit ? `must have ${bound} ${unit}` : `must be ${bound}`;
}
