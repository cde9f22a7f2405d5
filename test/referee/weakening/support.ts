import { evidenceText } from '../../../protocol/text/weakenings.ts';
import { findWeakenings } from '../../../referee/weakening/weakenings.ts';

/** Runs the detector on two sets of files. `after` lists only what changes; null removes a file. */
export async function detect(before, after, { checks = [], setup = [], renames = {}, reads = [] } = {}) {
  const sides = { before, after: { ...before, ...after } };
  const renamed = new Set(Object.values(renames));
  const changes = Object.keys(after)
    .filter((path) => !renamed.has(path))
    .map((path) => {
      if (renames[path]) return { oldPath: path, path: renames[path], status: 'renamed' };
      return { oldPath: path, path, status: after[path] === null ? 'deleted' : path in before ? 'modified' : 'added' };
    });
  const read = async (side, paths) => {
    reads.push(side);
    return paths.map((path) => (typeof sides[side][path] === 'string' ? Buffer.from(sides[side][path]) : null));
  };
  const found = await findWeakenings({ changes, checks, setup, read });
  return Object.fromEntries(found.map(({ path, evidence }) => [path, evidenceText(evidence)]));
}
