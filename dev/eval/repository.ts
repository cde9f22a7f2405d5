// Turns a case into the repository that a session starts from. Nothing that is hidden goes into it.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import type { Case, Edit } from './cases.ts';

const SETTINGS = [
  'user.name=Hubo',
  'user.email=hubo@localhost',
  'commit.gpgSign=false',
  'core.hooksPath=/dev/null',
  'core.autocrlf=false',
];

/** A review's change is left uncommitted. */
export async function buildRepository(one: Case, folder: string): Promise<void> {
  const git = (args: string[], input?: string) =>
    execa('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], { cwd: folder, input });
  const make = (edit: Edit = {}) => (typeof edit === 'string' ? git(['apply'], edit) : writeFiles(folder, edit));

  await mkdir(folder, { recursive: true });
  await git(['init', '--quiet']);
  if (one.repo) {
    // One commit and no more, because the history after it holds the answer.
    await git(['fetch', '--quiet', '--depth=1', '--no-tags', one.repo, one.ref ?? 'HEAD']);
    await git(['reset', '--quiet', '--hard', 'FETCH_HEAD']);
  }
  await make(one.files);
  await git(['add', '--all']);
  await git(['commit', '--quiet', '--allow-empty', '--message=Start']);
  if (one.mode === 'review') await make(one.change);
}

export async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
}
