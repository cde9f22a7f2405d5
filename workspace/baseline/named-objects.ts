import type { Baseline } from '../../protocol/repository/baseline.ts';

/** The objects that a baseline names. */
export function objectsAtStart({ tree, startTree, origin }: Baseline): string[] {
  const { head, stored, rulesTree, unapplied, applied = [], instructions } = origin;
  return [
    ...[tree, startTree, head, stored.commit ?? head, rulesTree, ...unapplied, ...applied],
    ...stored.largeFiles.map(({ blob }) => blob),
    ...(instructions ? [instructions] : []),
  ];
}
