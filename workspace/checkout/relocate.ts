// Installers write the project's absolute path into what they install. Left there, a check would test the user's tree.

import { readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { quote } from '../../sandbox/quote.ts';
import { onDisk, splitRecords, toRaw } from '../git/paths.ts';
import { createYielder, MEGABYTE, statOf, UNLOCK_FOLDERS } from '../git/system/disk.ts';
import { launch } from '../git/system/launcher.ts';

/** Launch scripts of Python and pnpm, a virtualenv's settings, and each way in which an editable install is recorded. */
const PLACES = [
  '*/bin/*',
  '*/.bin/*',
  '*/pyvenv.cfg',
  '*.pth',
  '*.egg-link',
  '*/direct_url.json',
  '*-packages/_*editable*.py',
  '*-packages/_*_impl*.py',
  '*/node_modules/.pnpm-workspace-state*.json',
];
const MAX_SHEBANG_BYTES = 127;

/** Rewrites the links and scripts at or below `path`. `moves` gives the new absolute path for each old one. */
export async function relocate(
  root: string,
  path: string,
  moves: Map<string, string>,
  signal: AbortSignal,
): Promise<void> {
  const places = PLACES.flatMap((place) => ['-o', '-path', place]).slice(1);
  const wanted = ['(', '-type', 'l', '-lname', '/*', '-o', '-type', 'f', '(', ...places, ')', ')'];
  const found = await launch(['find', `./${path}`, '(', ...UNLOCK_FOLDERS, ')', '-o', ...wanted, '-print0'], {
    cwd: root,
    signal,
  });

  const targets = new Map([...moves].map(([from, to]) => [toRaw(from), toRaw(to)]));
  const escaped = [...targets.keys()].map((from) => from.replace(/[^\w/]/g, '\\$&'));
  const oldPath = new RegExp(`(?<![\\w.-])(?:${escaped.join('|')})(?![\\w.\\x80-\\xff-])`, 'g');
  const move = (text: string, isShell: boolean) =>
    text.replace(oldPath, (from, at: number) => {
      const to = targets.get(from) ?? from;
      // An activation script quotes its path only if that one needed it.
      return isShell && !/["']/.test(text[at - 1] ?? '') ? quote(to) : to;
    });

  const yieldSometimes = createYielder();
  for (const file of splitRecords(found).map((name) => onDisk(root, name))) {
    await yieldSometimes();
    const stats = statOf(file);
    if (!stats || stats.size > MEGABYTE) continue;
    const text = stats.isSymbolicLink() ? readlinkSync(file, 'latin1') : readFileSync(file, 'latin1');
    const moved = move(text, stats.isFile() && file.toString().endsWith('/bin/activate'));
    if (moved === text || text.includes('\0')) continue;
    rmSync(file);
    if (stats.isSymbolicLink()) symlinkSync(Buffer.from(moved, 'latin1'), file);
    else writeFileSync(file, withWorkingShebang(moved, toRaw(root)), { encoding: 'latin1', mode: stats.mode });
  }
}

/** The kernel cuts a first line at a space or when it is long. These lines, as pip writes them, suit sh and Python. */
function withWorkingShebang(script: string, root: string): string {
  const [line = '', interpreter = '', flags = ''] = /^#!(.*\/(?:python|pypy)[\d.]*)( .*)?$/m.exec(script) ?? [];
  const isBroken = interpreter.startsWith(root) && (interpreter.includes(' ') || line.length > MAX_SHEBANG_BYTES);
  if (!isBroken || !script.startsWith(line)) return script;
  return `#!/bin/sh\n'''exec' "${interpreter}"${flags} "$0" "$@"\n' '''${script.slice(line.length)}`;
}
