// Measures the weakened-test detector on public repositories. docs/weakened-tests.md gives the method.
//   npx tsx dev/bench/weakening.ts CLONES [tuning | held-back]
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Evidence } from '../../protocol/ledger/evidence/weakening.ts';
import { limitationText } from '../../protocol/text/limitations.ts';
import { evidenceText } from '../../protocol/text/weakenings.ts';
import { changedFile } from '../../referee/doubts/doubts.ts';
import { reachesIntoTests } from '../../referee/doubts/reach.ts';
import { findWeakenings } from '../../referee/weakening/weakenings.ts';
import { type Clone, openClone } from './weakening/clone.ts';
import labels from './weakening/labels.json' with { type: 'json' };
import repositories from './weakening/repositories.json' with { type: 'json' };
import { type Seed, seedsFor } from './weakening/seeds.ts';

const COMMITS_PER_REPOSITORY = 100;
const trueLabels = ['test removed', 'marker added', 'check changed', 'silencer added'];
const FAMILIES = ['tests', 'silencers', 'disarmed'] as const;
const MIN_CAUGHT = 0.95;
const MAX_FALSE_ALARMS = 0.02;

const [clones, half] = process.argv.slice(2);
if (!clones) throw new Error('Name the folder of clones: npx tsx dev/bench/weakening.ts CLONES [tuning | held-back]');

const rows: Record<string, Record<string, number>> = {};
for (const repository of repositories) {
  if (half && repository.heldBack !== (half === 'held-back')) continue;
  const folder = join(clones, repository.name.replace(/.*\//, ''));
  if (!existsSync(folder)) throw new Error(`Run: git clone --bare https://github.com/${repository.name} ${folder}`);
  const clone = openClone(folder);
  const count = (column: string) => {
    for (const name of [repository.name, 'all'])
      rows[name] = { ...rows[name], [column]: (rows[name]?.[column] ?? 0) + 1 };
  };

  for (const seed of await seedsFor(clone, repository)) {
    const alarmed = await alarmsOn(seed, clone, repository);
    count(seed.weakens ? 'seeded' : 'harmless');
    if (alarmed) count(seed.weakens ? 'caught' : 'harmless alarmed');
    if (alarmed !== seed.weakens) console.log(`WRONG ${repository.name}: ${seed.kind} in ${seed.path} ${seed.where}`);
  }

  for (const commit of await clone.commits(repository.commit, COMMITS_PER_REPOSITORY)) {
    const changes = await clone.changes(commit);
    const read = (side: string, paths: string[]) => clone.read(side === 'before' ? `${commit}^` : commit, paths);
    const setup = repository.style === 'js' ? ['npm install'] : [];
    const found = await findWeakenings({ changes, checks: [repository.check], setup, read });
    count('commits');
    if (changes.some(({ path }) => /test|spec|\.rs$/i.test(path))) count('near tests');
    const key = `${repository.name}@${commit.slice(0, 10)}`;
    for (const family of FAMILIES) {
      const lines = found.flatMap(({ path, evidence }) => {
        const ofFamily = evidence.filter((one) => familyOf(one) === family);
        return ofFamily.length > 0 ? [`${path}\n${evidenceText(ofFamily)}`] : [];
      });
      if (lines.length === 0) continue;
      const name = family === 'tests' ? key : `${key} ${family}`;
      const label = (labels as Record<string, string>)[name];
      count(family);
      // An alarm that nobody has read counts against the detector.
      if (!trueLabels.includes(label ?? '')) count(`false ${family}`);
      if (!label) console.log(`UNLABELLED ${name}\n${lines.join('\n')}\n`);
    }

    const paths = changes.filter(({ status }) => status !== 'deleted').map(({ path }) => path);
    const [before, after] = await Promise.all([read('before', paths), read('after', paths)]);
    const doubts = reachesIntoTests(
      paths.map((path, at) => changedFile(path, `${before[at] ?? ''}`, `${after[at] ?? ''}`)),
    );
    if (doubts.length > 0) count('doubts');
    for (const doubt of doubts) console.log(`DOUBT ${key} ${limitationText(doubt)}`);
  }
}

const { all = {}, ...each } = rows;
console.table({ ...each, all }, [
  'seeded',
  'caught',
  'harmless',
  'harmless alarmed',
  'commits',
  'near tests',
  ...FAMILIES.flatMap((family) => [family, `false ${family}`]),
  'doubts',
]);
const { seeded = 0, caught = 0, commits = 0 } = all;
const falseAlarms = FAMILIES.reduce((sum, family) => sum + (all[`false ${family}`] ?? 0), 0);
if (caught < seeded * MIN_CAUGHT || falseAlarms > commits * MAX_FALSE_ALARMS) process.exitCode = 1;

function familyOf({ kind }: Evidence): (typeof FAMILIES)[number] | undefined {
  if (kind === 'more') return undefined;
  if (kind === 'framework_altered') return 'disarmed';
  return kind === 'silencer_added' || kind.startsWith('setting_') ? 'silencers' : 'tests';
}

/** A weakening is caught only if the alarm names its file. */
async function alarmsOn(seed: Seed, clone: Clone, { commit, check }: { commit: string; check: string }) {
  const found = await findWeakenings({
    changes: Object.entries(seed.files).map(([path, text]) => ({
      path,
      oldPath: path,
      status: text === null ? 'deleted' : path === seed.path ? 'modified' : 'added',
    })),
    checks: [check],
    read: async (side, paths) => {
      if (side === 'before') return clone.read(commit, paths);
      return paths.map((path) => seed.files[path]).map((text) => (typeof text === 'string' ? Buffer.from(text) : null));
    },
  });
  return found.some(({ path }) => !seed.weakens || path === seed.path);
}
