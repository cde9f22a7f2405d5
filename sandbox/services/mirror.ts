// Services run in a mirror of their checkout, so that they see its code and what they write is no part of the change.
// What git ignores, such as dependencies, is linked and not copied. The script runs in the sandbox, where no link that a
// command has left can lead it astray.
import { join } from 'node:path';
import { quote } from '../quote.ts';
import type { SandboxPaths } from '../sandbox.ts';

// It touches only what has changed in the checkout since its last run, and prints whether anything had.
const SCRIPT = `const fs = require('node:fs'), [, mirror] = process.argv, record = mirror + '.json';
const raw = (path) => Buffer.from(path, 'latin1'), there = (path) => Buffer.concat([Buffer.from(mirror + '/'), raw(path)]);
const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
const listed = require('node:child_process').spawnSync('git', list, { encoding: 'latin1', maxBuffer: 1e9 }).stdout ?? '';
const linked = new Set(['.git', ...listed.split('\\0').map((path) => path.replace(/\\/$/, ''))]);
const before = new Map(fs.existsSync(record) ? JSON.parse(fs.readFileSync(record)) : []), now = new Map();
const remove = (path) => { try { fs.rmSync(there(path), { recursive: true, force: true }) } catch {} };
let changed = false;
fs.mkdirSync(mirror, { recursive: true });
(function visit(folder) {
  for (const name of fs.readdirSync(raw(folder || '.'), 'latin1')) try {
    const path = folder + name, stats = fs.lstatSync(raw(path)), isLinked = linked.has(path);
    const stamp = isLinked ? 'link' : stats.isDirectory() ? 'folder' : [stats.ino, stats.size, stats.ctimeMs].join();
    if (before.get(path) !== stamp) {
      changed = true;
      if (stamp !== 'folder' || before.has(path)) remove(path);
      if (isLinked) fs.symlinkSync(Buffer.concat([Buffer.from(process.cwd() + '/'), raw(path)]), there(path));
      else if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(raw(path), 'buffer'), there(path));
      else if (stats.isDirectory()) fs.mkdirSync(there(path), { recursive: true, mode: stats.mode });
      else if (stats.isFile()) fs.copyFileSync(raw(path), there(path), fs.constants.COPYFILE_FICLONE);
    }
    now.set(path, stamp);
    if (stamp === 'folder') visit(path + '/');
  } catch (error) {
    if (!['ENOENT', 'EACCES'].includes(error.code)) throw error;
  }
})('');
// A path below a folder that has become a link would lead into the checkout itself.
const isInMirror = (path) => !path.includes('/') || now.get(path.slice(0, path.lastIndexOf('/'))) === 'folder';
for (const path of before.keys()) if (!now.has(path) && isInMirror(path)) remove(path), (changed = true);
if (changed) fs.writeFileSync(record, JSON.stringify([...now]));
process.stdout.write(changed ? 'changed' : 'same');`;

export const MIRROR_IS_SAME = 'same';

/** It has the mirror and the services' logs. Commands can read it. */
export function servicesFolder({ temp }: SandboxPaths): string {
  return join(temp, '.services');
}

export function mirrorOf(sandboxPaths: SandboxPaths): string {
  return join(servicesFolder(sandboxPaths), 'work');
}

/** With `anew`, it first removes what earlier services left. */
export function mirrorCommand(sandboxPaths: SandboxPaths, anew: boolean): string {
  const update = [process.execPath, '-e', SCRIPT, mirrorOf(sandboxPaths)].map(quote).join(' ');
  return anew ? `rm -rf ${quote(servicesFolder(sandboxPaths))}; ${update}` : update;
}
