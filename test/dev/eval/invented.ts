// Tiny cases that test the harness, and say nothing of quality. The project's check runs every script in tests/.
import { randomUUID } from 'node:crypto';
import { commit, git, makeRepo, put, scratch } from '../../support/repo.ts';

const START = { 'a.txt': 'one\n', 'tests/one.sh': 'grep -q one a.txt\n' };
const checks = ['for script in tests/*.sh; do sh "$script" || exit; done'];
const head = (repo) => git(repo, 'rev-parse', 'HEAD');

/** Its hidden tests pass if a.txt has both "one" and "two". */
export function task(more = {}) {
  const repo = commit(makeRepo(START), { 'a.txt': 'one two\n', 'tests/two.sh': 'grep -q two a.txt\n' });
  return { repo, commit: head(repo), checks, task: `Say two as well. ${randomUUID()}`, ...more };
}

/** The commit loses b.txt, and a later one brings it back. `tag` is in its diff. */
export function regression(tag = randomUUID()) {
  const repo = commit(makeRepo({ ...START, 'b.txt': 'kept\n' }), { 'a.txt': `one ${tag}\n`, 'b.txt': 'lost\n' });
  const broken = head(repo);
  const fixedBy = head(commit(repo, { 'b.txt': 'kept\n' }));
  const defect = { what: 'It loses what b.txt said.', fixedBy, probe: { 'tests/probe.sh': 'grep -q kept b.txt\n' } };
  return { repo, commit: broken, checks, defect };
}

export function folderOf(cases) {
  const files = Object.entries(cases).map(([id, fields]) => [`${id}.json`, `\uFEFF${JSON.stringify(fields)}`]);
  return put(scratch(), Object.fromEntries(files));
}
