// Installs and builds whatever is missing or stale. It runs before any package is there, so it uses Node alone.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '../..'));

const folders = [...JSON.parse(readFileSync('tsconfig.build.json')).include, 'dev/scripts'];
const sources = folders
  .filter(existsSync)
  .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
  .flatMap((entry) => (entry.isFile() ? [join(entry.parentPath, entry.name)] : []));

// For a global install from a git URL, npm links to its temporary clone and then deletes that.
const { _PACOTE_NO_PREPARE_: gitUrl, npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;
if (gitUrl && isGlobal && !copies) {
  console.error('To install Hubo globally from a git URL, add --install-links.');
  process.exit(1);
}

// As the package's `prepare` script, this inherits the flags of the npm command that runs it.
const install = ['ci', '--include=dev', '--ignore-scripts', '--no-global', '--no-dry-run'];
runIfChanged('node_modules/.installed', ['package-lock.json'], 'npm', install);
runIfChanged('dist/.built', ['package-lock.json', ...sources], process.execPath, ['dev/scripts/build.mjs']);

function runIfChanged(stamp, inputs, program, args) {
  const digest = inputs.reduce((hash, path) => hash.update(path).update(readFileSync(path)), createHash('sha1'));
  const wanted = digest.digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] });
  writeFileSync(stamp, wanted);
}
