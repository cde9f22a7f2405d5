// The user's rules and rulings, and finding a session again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clear, finding, read, report, write } from '../../demo/replies.ts';
import { hubo as cli } from '../clients/cli/hubo.ts';
import { git, makeRepo, put } from '../support/repo.ts';
import { statusesOf, useHubo } from '../support/sessions.ts';
import { withTemporal } from '../support/temporal.ts';

const hubo = useHubo();
const call = (cwd, ...args) => cli(args, { cwd, env: hubo.service.env });
const times = (text, words) => text.split(words).length - 1;
const decisionsIn = (repo) => JSON.parse(readFileSync(join(repo, 'hubo.json'), 'utf8')).decisions;

test('both roles get where the user was, the decisions, and each file of instructions once, when it applies', async () => {
  const root = makeRepo({
    'AGENTS.md': 'Root rules.',
    'CLAUDE.md': '@AGENTS.md',
    '.claude/rules/sql.md': '---\npaths: "*.sql"\n---\nSQL rules.',
    'shop/AGENTS.md': 'Shop rules. @../AGENTS.md',
    'shop/hubo.json': JSON.stringify({ decisions: ['Names are case-sensitive.'], protect: ['blog\\ ', 'migratoins/'] }),
    'blog/AGENTS.md': 'Blog rules.',
    'db/1.sql': '',
  });
  const run = await hubo.begin(
    { worker: [read('db/1.sql'), write('db/2.sql', 'x\n'), report()], reviewer: [clear()] },
    { repo: join(root, 'shop') },
  );
  const { result } = await run.agreed();
  for (const role of ['worker', 'reviewer']) {
    const counts = ['Root rules', 'Shop rules', 'SQL rules', 'case-sensitive', 'Blog rules'];
    expect(counts.map((words) => times(run.heard(role), words))).toEqual([1, 1, 1, 1, 0]);
    expect(run.heard(role, 0)).toMatch(/<hubo-start-folder.*>\nshop\n/);
  }
  expect(run.heard('worker', 0)).not.toContain('SQL rules');
  expect(result.limitationDetails).toContainEqual({ kind: 'protection_unmatched', entries: ['migratoins/'] });
});

test("a finished review's finding is dismissed, and the next review is told", async () => {
  const repo = makeRepo();
  git(put(repo, { 'a.txt': 'staged\n' }), 'add', '--all');
  const findings = [finding('Ids ignore case.'), finding('A typo.', { severity: 'low' })];
  const { tag } = hubo.model.script({ reviewer: [report({ findings })], critic: [clear()] });
  const review = await call(repo, 'review', '--staged', '--task', tag, '--json');
  const { id } = JSON.parse(review.stdout);
  expect(review.exitCode).toBe(1);

  const { client } = hubo.service;
  await expect(client.dismiss(id, ['F1', 'F9'])).rejects.toThrow('F9 is no open finding');
  expect(statusesOf((await client.get(id)).findings)).toEqual({ F1: 'open', F2: 'open' });
  for (const _ of [1, 2]) await call(repo, 'dismiss', id, 'F1', '--reason', 'On purpose.', '--remember');
  expect((await client.get(id)).result.limitations.filter((text) => text.includes('F1'))).toEqual([
    'The user dismissed F1 (high): Ids ignore case.',
  ]);
  expect(JSON.parse(await client.sarif(id)).runs[0].results.map(({ properties }) => properties.id)).toEqual(['F2']);
  expect((await call(repo, 'decide', id, '--dismiss', 'F2')).stderr).toContain('Still open: nothing');
  expect((await call(repo, 'watch', id)).exitCode).toBe(0);
  expect(decisionsIn(repo)).toEqual(['Not a defect in a.txt: "Ids ignore case". On purpose.']);

  git(repo, 'commit', '--quiet', '--message=Keep the old rate');
  const next = hubo.model.script({ reviewer: [report()], critic: [clear()] });
  expect((await call(repo, 'review', '--commit', 'HEAD', '--task', next.tag)).exitCode).toBe(0);
  expect(next.heard('critic', 0)).toMatch(/Keep the old rate[\s\S]*Not a defect in a\.txt/);
});

test('a waiting session is found by a word, takes a repeated note once, and its answer is remembered', async () => {
  const run = await hubo.begin(
    { worker: [report({ question: { text: 'Which zone?' } }), write('a.txt', 'two\n'), report()], reviewer: [clear()] },
    { task: '## Background\n\nZürich sees the wrong time.\n' },
  );
  await run.waits('question');
  const { client } = hubo.service;
  const title = 'Zürich sees the wrong time.';
  const listed = await call(run.repo, 'list', 'ZURICH', '--repo', '.', '--since', '1d');
  const [id, status, ...rest] = listed.stdout.trimEnd().split('\t');
  expect([id, status, ...rest.slice(5)]).toEqual([run.id, 'waiting', title, run.repo, 'question']);
  expect(listed.stderr).toMatch(/^1 session, \$\d+\.\d\d in all/);
  expect((await client.list({ since: '2999-01-01' })).items).toEqual([]);
  const labels = await withTemporal(hubo.service, async ({ workflow }) => {
    const described = await workflow.getHandle(`hubo-${id}`).describe();
    return [await described.staticSummary(), await described.staticDetails()];
  });
  expect(labels).toEqual([expect.stringContaining(title), expect.stringContaining(run.repo)]);

  await Promise.all([1, 2].map(() => client.note(id, 'Use a table.', 'key')));
  await expect(client.note(id, 'Another.', 'key')).rejects.toMatchObject({ problem: { status: 422 } });
  await expect(client.dismiss(id, ['F1'])).rejects.toMatchObject({ problem: { status: 409 } });
  await call(run.repo, 'decide', id, 'UTC.', '--remember');
  await run.agreed();
  await client.note(id, 'Use a table.', 'key');
  expect(times(run.heard('worker'), 'Use a table.')).toBe(1);
  expect(decisionsIn(run.repo)).toEqual(['Asked "Which zone?", the user answered: UTC.']);
});
