// Judges a new file by its name, and by the purpose of the command that made it.

import { posix } from 'node:path';
import { LOCK_FILE } from '../../workspace/checkout/setup-effect.ts';
import { isAmong, type Purpose } from './purpose.ts';

const folder = (names: string): RegExp => new RegExp(`(?:^|/)(?:${names})/`);

const INSTALLED = folder('node_modules|\\.venv|site-packages');
const FIXTURE = folder('_*(?:fixtures?|tests?)_*|testdata');
/** No person writes these. */
const CACHE = new RegExp(
  `${folder('__pycache__|\\.(?:pytest|mypy|ruff)_cache|\\.nyc_output|\\.tox|\\.hypothesis').source}|(?:^|/)\\.(?:coverage|eslintcache)$|\\.(?:pyc|tsbuildinfo)$`,
);
/** A person may, but a check usually does. */
const CHECK_OUTPUT = new RegExp(
  `${folder('coverage|htmlcov|test-results|surefire-reports|playwright-report').source}|^(?:target|dist|build)/|\\.(?:log|o|class|lcov|gc(?:da|no)|prof(?:raw)?)$|(?:^|/)(?:junit|cover(?:age)?|lcov|(?:test-)?report)\\.(?:xml|json|txt|html|out|info)$`,
);
/** What a test runner records for its later runs to compare with. */
const EXPECTED = new RegExp(
  `${folder('[^/]*snapshots?_*|testdata|goldens?|cassettes|proptest-regressions').source}|\\.(?:snap|snapshot|ambr|golden)$|\\.(?:approved|verified)\\.`,
);

const NEVER_SOURCE = folder(
  'node_modules|vendor|venv|site-packages|[^/]+\\.egg-info|dist|htmlcov|__pycache__|\\.(?:git|venv|next|nuxt|svelte-kit|turbo|gradle|tox|nyc_output|[\\w-]*cache)',
);
const USUALLY_OUTPUT = /^(?:build|out|target|obj|coverage|te?mp|logs?|_build|_site)\/|\/(?:target|obj|coverage)\//;
const NOT_SOURCE =
  /\.(?:log|te?mp|bak|orig|swp|pid|out|map|min\.\w+|pyc|o|a|so|class|jar|exe|db|sqlite3?|zip|t?gz|cache)$/;
const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|rb|php|cs|fs|swift|[ch](?:pp|xx)?|cc|mm?|exs?|erl|hs|ml|clj|dart|lua|pl|r|zig|(?:ba)?sh|sql|proto|graphql|s?css|html)$/i;

/** Whether it is a by-product that the worker did not mean to be part of the change. */
export function isLeftover(path: string, { runsCheck, others, named }: Purpose): boolean {
  if (INSTALLED.test(path)) return !FIXTURE.test(path.slice(0, path.search(INSTALLED) + 1));
  if (CACHE.test(path)) return !named.includes(path);
  if (!runsCheck || isAmong(path, named) || LOCK_FILE.test(path) || EXPECTED.test(path)) return false;
  return others === 'none' || CHECK_OUTPUT.test(path);
}

export function mayHoldSource(path: string): boolean {
  return !NEVER_SOURCE.test(`${path}/`) && !USUALLY_OUTPUT.test(`${path}/`);
}

/** Whether an ignored file is source. With no purpose, the worker wrote it with a file tool. */
export function isSource(path: string, purpose?: Purpose): boolean {
  if (NEVER_SOURCE.test(path) || CACHE.test(path) || NOT_SOURCE.test(path)) return false;
  if (!purpose) return true;
  if (USUALLY_OUTPUT.test(path)) return false;
  if (isAmong(path, purpose.named)) return CODE.test(path) || !CHECK_OUTPUT.test(path);
  return purpose.others === 'unknown' && CODE.test(path) && !posix.dirname(path).split('/').includes('build');
}
