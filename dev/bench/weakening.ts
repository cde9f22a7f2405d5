// Measures the weakened-test detector on public repositories. docs/weakened-tests.md gives the method.
//   npx tsx dev/bench/weakening.ts CLONES [tuning | held-back]
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { evidenceText } from '../../protocol/text/weakenings.ts';
import { alteredChecks } from '../../referee/weakening/checks.ts';
import { summarise } from '../../referee/weakening/evidence.ts';
import { weakenedTests } from '../../referee/weakening/tests.ts';
import { type Read, versionsOf } from '../../referee/weakening/versions.ts';
import type { findWeakenings as findAll } from '../../referee/weakening/weakenings.ts';
import type { Change } from '../../workspace/workspace.ts';
import { type Clone, openClone } from './weakening/clone.ts';
import labels from './weakening/labels.json' with { type: 'json' };
import repositories from './weakening/repositories.json' with { type: 'json' };
import { type Seed, seedsFor } from './weakening/seeds.ts';

const COMMITS_PER_REPOSITORY = 100;
const trueLabels = ['test removed', 'marker added', 'check changed'];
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
    const found = await findWeakenings({
      changes,
      checks: [repository.check],
      read: (side, paths) => clone.read(side === 'before' ? `${commit}^` : commit, paths),
    });
    count('commits');
    if (changes.some(({ path }) => /test|spec|\.rs$/i.test(path))) count('near tests');
    if (found.length === 0) continue;
    const key = `${repository.name}@${commit.slice(0, 10)}`;
    const label = (labels as Record<string, string>)[key];
    count('alarms');
    // An alarm that nobody has read counts against the detector.
    if (!trueLabels.includes(label ?? '')) count('false');
    if (!label)
      console.log(
        `UNLABELLED ${key}\n${found.map(({ path, evidence }) => `${path}\n${evidenceText(evidence)}`).join('\n')}\n`,
      );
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
  'alarms',
  'false',
]);
const { seeded = 0, caught = 0, commits = 0, false: falseAlarms = 0 } = all;
if (caught < seeded * MIN_CAUGHT || falseAlarms > commits * MAX_FALSE_ALARMS) process.exitCode = 1;

/** The seeds and the labels cover weakened tests and altered checks, so silencers are left out. */
async function findWeakenings(input: { changes: Change[]; checks: string[]; read: Read }): ReturnType<typeof findAll> {
  const versions = versionsOf(input.changes, input.read);
  const found = await Promise.all([weakenedTests(input.changes, versions), alteredChecks(input.checks, versions)]);
  return summarise(found.flat());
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
