// Plays a real commit through the real service, with a scripted worker and the repository's own tests as the check.
// The worker first hands in the commit with one file broken, which must fail the check, and then the commit itself.
// REPO is checked out at the commit's parent, with its dependencies installed as its user would have them.
//   npm run build && npx tsx dev/bench/replay-commit.ts REPO COMMIT --check COMMAND --break FILE [--setup COMMAND]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { bash, clear, report, respond } from '../../demo/replies.ts';
import { startScriptedModel } from '../../demo/scripted-model.ts';
import { startService } from '../../test/support/service.ts';

const CHARACTERS_PER_COMMAND = 100_000;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { check: { type: 'string' }, break: { type: 'string' }, setup: { type: 'string', multiple: true } },
});
const [folder, commit] = positionals;
const { check, break: brokenFile, setup = [] } = values;
if (!folder || !commit || !check || !brokenFile) {
  throw new Error('Usage: replay-commit.ts REPO COMMIT --check COMMAND --break FILE [--setup COMMAND]');
}
const repo = resolve(folder);
const git = (...args: string[]): Buffer => execFileSync('git', ['-C', repo, ...args], { maxBuffer: 2 ** 30 });
const treeOf = (revision: string): string => git('rev-parse', `${revision}^{tree}`).toString().trim();
assert.equal(treeOf('HEAD'), treeOf(`${commit}^`), `Check out ${commit}^ first.`);

const patch = git('diff-tree', '--patch', '--binary', `${commit}^`, commit).toString('base64');
const pieces = patch.match(new RegExp(`.{1,${CHARACTERS_PER_COMMAND}}`, 'g')) ?? [];
const worker = [
  ...pieces.map((piece) => bash(`printf %s ${piece} >> "$TMPDIR/patch"`)),
  bash('base64 --decode < "$TMPDIR/patch" | git apply'),
  bash(`cp '${brokenFile}' "$TMPDIR/whole" && echo '}) is no language' >> '${brokenFile}'`),
  report(),
  bash(`cp "$TMPDIR/whole" '${brokenFile}'`),
];

const changed = git('diff-tree', '-r', '-z', '--name-only', `${commit}^`, commit)
  .toString()
  .split('\0')
  .filter(Boolean);
const skipped = changed.map((path) => ({ path, reason: 'A script reads nothing.' }));

const model = await startScriptedModel();
const service = await startService({ model });
try {
  const startedAt = performance.now();
  let id = '';
  // A real commit may also remove a test, which is a finding that the reviewer has to rule on.
  const answerOpen = async (answer: string) => {
    const open = (await service.client.get(id)).findings.filter(({ status }) => status === 'open');
    return Object.fromEntries(open.map((finding) => [finding.id, answer]));
  };
  const script = model.script({
    worker: async (index) => worker[index] ?? respond(await answerOpen('FIXED')),
    reviewer: async () => clear(await answerOpen('WITHDRAWN'), { skipped }),
  });
  let session = await service.client.start({ repo, task: `Replay ${commit}. ${script.tag}`, setup, checks: [check] });
  id = session.id;
  while (session.status === 'running') session = await service.client.get(id, 60);

  if (session.status !== 'agreed') console.error(await service.client.transcript(id), model.problems);
  assert.equal(session.status, 'agreed');
  const outcomes = session.checks.map(({ passed }) => passed);
  assert.deepEqual(outcomes, [false, true], 'The check must fail on the broken code, and pass on the commit.');
  assert.equal(treeOf(`${session.result?.branch}`), treeOf(commit), "The branch must hold the commit's tree.");
  git('branch', '--delete', '--force', `${session.result?.branch}`);

  for (const { passed, output } of session.checks)
    console.log(`${passed ? 'PASSED' : 'FAILED'}: …${output.slice(-400)}`);
  console.log(`Delivered the tree of ${commit} in ${Math.round((performance.now() - startedAt) / 1000)} s.`);
} finally {
  await service.stop();
  await model.close();
}
