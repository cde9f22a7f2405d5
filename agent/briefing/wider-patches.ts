// Gives a hunk the code around it, where that is cheap. It spares the reviewer a call to read, which costs far more.
import type { Patch, PatchContext } from '../../workspace/workspace.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Content, WorkFile } from './work-files.ts';

const MAX_FILES = 50;
const MAX_ADDED_BYTES = 20_000;
const MAX_ADDED_BYTES_OF_A_FILE = 2500;
const MAX_ADDED_BYTES_OF_FUNCTIONS = 6000;

/** Replaces patches in `shown`, which are those of the whole change, with no more than `room` for all of them. */
export async function widenPatches(attempt: AgentAttempt, shown: Map<WorkFile, Content>, room: number): Promise<void> {
  const edited = [...shown].filter(([file, { text }]) => file.isPatch && text.includes('\n '));
  if (!edited.length || shown.size > MAX_FILES) return;
  const { workspace, baseline, ledger } = attempt;
  const used = [...shown.values()].reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  let left = Math.min(room - used, MAX_ADDED_BYTES);
  const patchesWith = (context: PatchContext): Promise<Patch[]> =>
    workspace.patches(baseline.tree, ledger.tree, context);
  const [whole, functions] = await Promise.all([patchesWith('file'), patchesWith('function')]);
  let near: Patch[] | undefined;
  for (const [file, { text }] of edited) {
    const added = (patch: string): number => Buffer.byteLength(patch) - Buffer.byteLength(text);
    const fitting = (patches: Patch[], maxBytes: number): string | undefined => {
      const patch = patches.find(({ path }) => path === file.path)?.patch;
      return patch && added(patch) <= Math.min(left, maxBytes) ? patch : undefined;
    };
    let wider = fitting(whole, MAX_ADDED_BYTES_OF_A_FILE) ?? fitting(functions, MAX_ADDED_BYTES_OF_FUNCTIONS);
    if (!wider) {
      // Git takes a whole class for the function around one of its methods.
      near ??= await patchesWith('near');
      wider = fitting(near, MAX_ADDED_BYTES_OF_FUNCTIONS);
    }
    if (!wider) continue;
    shown.set(file, { text: wider });
    left -= added(wider);
  }
}
