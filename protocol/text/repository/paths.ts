import type { PathList } from '../../repository/paths.ts';

/** Such as "a.txt, b.txt and 3 more". */
export function pathListText({ first, count }: PathList): string {
  const named = first.join(', ');
  return count > first.length ? `${named} and ${count - first.length} more` : named;
}
