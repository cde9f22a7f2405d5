// A role that copies redacted output back into a file destroys the secret that was there.
import { decodeText } from '../workspace/git/text/text.ts';
import type { RefereeAttempt } from './attempt.ts';

/** `markers` are those that Hubo has made in this session. Any other is the program's own text. */
export async function newMarkers(
  { workspace, baseline }: RefereeAttempt,
  tree: string,
  markers: string[] = [],
): Promise<string[]> {
  if (!markers.length) return [];
  const changes = (await workspace.patches(baseline.tree, tree)).filter(
    ({ patch, binary }) => !binary && (patch === null || markers.some((marker) => patch.includes(marker))),
  );
  const refusals: string[] = [];
  for (const { path, oldPath } of changes) {
    const [[before], [now]] = await Promise.all([
      workspace.readFiles(baseline.tree, [oldPath]),
      workspace.readFiles(tree, [path]),
    ]);
    const [oldText = '', newText = ''] = [before, now].map((bytes) => (bytes ? decodeText(bytes) : ''));
    const gained = markers.find((marker) => newText.split(marker).length > oldText.split(marker).length);
    if (gained) {
      refusals.push(
        `${path} has gained a redaction marker, ${gained}. Restore what it replaced (git has it), and edit around it.`,
      );
    }
  }
  return refusals;
}
