import type { z } from 'zod';

/** One sentence that names each field which failed a schema, and why. */
export function describeIssues(issues: readonly Pick<z.core.$ZodIssue, 'path' | 'message'>[]): string {
  const MAX_SHOWN = 10;
  return issues
    .slice(0, MAX_SHOWN)
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
