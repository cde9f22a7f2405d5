// Installs and builds whatever is missing or stale. It runs before any package is there, so it uses Node alone.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const folders = [...JSON.parse(readFileSync('tsconfig.build.json')).include, 'web', 'scripts'];
const sources = folders
  .filter(existsSync)
  .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
  .flatMap((entry) => (entry.isFile() ? [join(entry.parentPath, entry.name)] : []));

runIfChanged('node_modules/.installed', ['package-lock.json'], 'npm', ['ci', '--include=dev', '--ignore-scripts']);
runIfChanged('dist/.built', ['package-lock.json', ...sources], process.execPath, ['scripts/build.mjs']);

function runIfChanged(stamp, inputs, program, args) {
  const digest = inputs.reduce((hash, path) => hash.update(path).update(readFileSync(path)), createHash('sha1'));
  const wanted = digest.digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] });
  writeFileSync(stamp, wanted);
}
