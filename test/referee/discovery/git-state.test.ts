import { expect, test } from 'vitest';
import { withReferee } from '../../../referee/clean-runs.ts';
import { gitPreparationFor } from '../../../referee/discovery/git-state.ts';
import { makeRepo } from '../../support/repo.ts';
import { begin, sandbox, signal } from '../../workspace/sessions.ts';

test.each([
  ['git diff --name-only origin/main...HEAD | xargs -r lint', 'commit'],
  ['lint $(git --no-pager diff --name-only "$BASE"...)', 'commit'],
  ['git diff --check HEAD~1 HEAD', 'commit'],
  ['pre-commit run --from-ref main --to-ref HEAD', 'commit'],
  ['git diff --cached --check', 'stage'],
  ['go generate ./... && git diff --exit-code', 'stage'],
  ['git diff --exit-code', null],
  ['npx lint-staged', 'stage'],
  ['pre-commit run', 'stage'],
  ['pre-commit run --all-files', null],
  ['git diff --diff-filter d HEAD', null],
  ['git diff --check && git diff --check main...HEAD', null],
  ['git diff --quiet main -- ./...; go test ./...', null],
])('for `%s` the change needs: %s', (check, need) => {
  const command = gitPreparationFor(check);
  expect(command && (command.includes('commit') ? 'commit' : 'stage')).toBe(need);
});

test('each check finds the change where it looks for it', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n' });
  const { workspace, work } = await begin(repo);
  const tree = await work('echo two | tee a.txt > new.txt');
  const ledger = { terms: { setup: [], installs: [], checkTimeoutSeconds: 60 } };
  const checks = ['trunk...HEAD', '--cached', 'HEAD', ''].map((which) => `git diff --name-only ${which}`);
  const runs = await withReferee({ workspace, services: { sandbox }, ledger, signal, requireBudget() {} }, (referee) =>
    referee.runChecks({ tree, freshSetup: true }, checks),
  );
  expect(runs.map(({ output }) => output)).toEqual(checks.map(() => 'a.txt\nnew.txt\n'));
});
