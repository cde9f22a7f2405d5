import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importsIn, patternsOf } from '../../workspace/baseline/instruction-formats.ts';
import { commit, filesOf, git, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, newWorkspaces, resume, signal, textOf } from './sessions.ts';

const checks = (command) => JSON.stringify({ checks: [command] });
const givenPaths = async ({ workspace }) => (await workspace.instructions()).scopes.flatMap(({ paths }) => paths);

test('ignored rules count, reach another machine, and enter no snapshot, checkout or branch', async () => {
  const repo = put(makeRepo({ 'a.txt': 'one\n', 'src/b.txt': '' }), {
    '.git/info/exclude': 'hubo.json\n*.md\n.claude/\nnode_modules/\n',
    'hubo.json': checks('mine'),
    'CLAUDE.local.md': 'Private. @notes/more.md',
    'notes/more.md': 'More.',
    '.claude/rules/deep/style.md': 'Style.',
    'src/AGENTS.md': 'Source.',
    'node_modules/lib/AGENTS.md': "A stranger's.",
  });
  const session = await begin(repo);
  const expected = ['.claude/rules/deep/style.md', 'CLAUDE.local.md', 'notes/more.md', 'src/AGENTS.md'];
  expect([session.baseline.config, await givenPaths(session)]).toEqual([{ checks: ['mine'] }, expected]);

  const tree = await session.work('echo two > a.txt');
  const inCheckout = Object.keys(filesOf(session.author.root)).filter((path) => !path.startsWith('node_modules'));
  const { branch } = await session.deliver(tree);
  for (const files of [inCheckout, git(repo, 'ls-tree', '-r', '--name-only', branch).split('\n')]) {
    expect(files.sort()).toEqual(['a.txt', 'src/b.txt']);
  }

  const home = scratch('home');
  const workspaces = newWorkspaces({ home });
  await workspaces.rebuild(session.id, session.baseline, [await session.workspace.pack(tree, null)], signal);
  const blob = session.baseline.origin.instructions;
  expect(git(join(home, 'workspaces', session.id, 'store'), 'cat-file', 'blob', blob)).toContain('Private.');
  expect(await givenPaths(resume(session.id, session.baseline, workspaces))).toEqual(expected);
});

test('the nearest hubo.json at or above the start folder counts, in any letter case', async () => {
  const repo = makeRepo({ 'hubo.json': checks('root'), 'apps/shop/Hubo.JSON': checks('shop'), 'apps/shop/src/a': '' });
  put(repo, { '.git/info/exclude': 'new/\n', 'new/pkg/hubo.json': checks('new') });
  const link = join(scratch(), 'link');
  symlinkSync(join(repo, 'apps/shop'), link);
  for (const [place, startFolder, command] of [
    [repo, undefined, 'root'],
    [join(repo, 'apps'), 'apps', 'root'],
    [join(repo, 'apps/shop/src/a'), 'apps/shop/src', 'shop'],
    [link, 'apps/shop', 'shop'],
    [join(repo, 'new/pkg'), 'new/pkg', 'new'],
  ]) {
    const { baseline } = await begin(place);
    expect([baseline.startFolder, baseline.config.checks]).toEqual([startFolder, [command]]);
  }
  await expect(begin(join(put(repo, { 'apps/hubo.json': '{' }), 'apps'))).rejects.toThrow(
    'apps/hubo.json is not valid',
  );
});

test('an untracked file is a rule of a review, unless it is under review', async () => {
  const repo = put(commit(makeRepo(), { 'b.txt': 'b\n' }), { 'hubo.json': checks('new'), 'AGENTS.md': 'New.' });
  for (const [review, counts] of [
    ['uncommitted', false],
    [{ paths: ['.'] }, false],
    [{ paths: ['a.txt'] }, true],
    [{ commit: 'HEAD' }, true],
  ]) {
    const session = await begin({ repo, review });
    expect([session.baseline.configPath, await givenPaths(session)]).toEqual(
      counts ? ['hubo.json', ['AGENTS.md']] : [undefined, []],
    );
  }
});

test("each host's files are found, with the files that they are for", async () => {
  const { workspace } = await begin(
    makeRepo({
      'agents.md': 'Agents.',
      'CLAUDE.md': 'Agents.',
      'GEMINI.md': 'Gemini.',
      'AGENTS.override.md': 'Override.',
      '.claude/CLAUDE.md': 'Claude.',
      '.github/copilot-instructions.md': 'Copilot.',
      '.github/instructions/go.instructions.md': '---\napplyTo: "**/*.go"\n---\nGo.',
      '.cursor/rules/asked.mdc': '---\ndescription: On request\n---\nAsked.',
      'opencode.jsonc': '{ // Ours.\n"instructions": ["docs/*.txt", "https://example.test/x.md"] }',
      'docs/guide.txt': 'Guide.',
      'docs/not-agents.md': 'No rule.',
      'web/.claude/rules/a.md': 'Web.',
    }),
  );
  const { scopes } = await workspace.instructions();
  expect(scopes.map(({ folder, patterns, paths }) => [folder, ...patterns, ...paths].join(' ').trim())).toEqual([
    'agents.md',
    '.claude/CLAUDE.md',
    '.github/copilot-instructions.md',
    '**/*.go .github/instructions/go.instructions.md',
    'GEMINI.md',
    'docs/guide.txt',
    'AGENTS.override.md',
    'web web/.claude/rules/a.md',
  ]);
});

test('imports count from their file, may form a circle, and reach no secret and nothing outside', async () => {
  const outside = put(scratch(), { 'out.md': 'Outside.', token: 'secret' });
  const repo = makeRepo({
    '.gitignore': '.env\nGEMINI.md\nAGENTS.md\n',
    'docs/a.md': 'A. @./B.md',
    'docs/b.md': 'B. @../CLAUDE.md',
  });
  put(repo, { 'CLAUDE.md': `See @docs/a.md. @.env @${outside}/out.md @../x.md @docs @nobody`, '.env': 'KEY=1' });
  symlinkSync(join(outside, 'token'), join(repo, 'GEMINI.md'));
  expect(await givenPaths(await begin(repo))).toEqual(['CLAUDE.md', 'docs/a.md', 'docs/b.md']);

  symlinkSync(join(outside, 'out.md'), join(repo, 'AGENTS.md'));
  expect(await givenPaths(await begin(repo))).toContain('AGENTS.md');
  expect(await givenPaths(await begin(repo, { mayUse: async (path) => path === repo }))).not.toContain('AGENTS.md');
});

test('instructions in UTF-16 or Windows-1252 are read, and a guess or an unreadable file is named', async () => {
  const { workspace, baseline } = await begin(
    makeRepo({
      'AGENTS.md': Buffer.from('\ufeffGrüße\r\n', 'utf16le'),
      'CLAUDE.md': Buffer.from('\x93caf\xe9\x94 \x80', 'latin1'),
      'GEMINI.md': Buffer.from('No mark', 'utf16le'),
    }),
  );
  expect((await workspace.instructions()).texts).toEqual({ 'AGENTS.md': 'Grüße', 'CLAUDE.md': '“café” €' });
  expect(textOf(baseline.limitations)).toMatch(/Windows-1252: CLAUDE\.md.*\n.*not given.*UTF-16.*GEMINI\.md/);
});

test('an @ in code or in an address imports nothing', () => {
  const text = 'Mail a@b.md. `@span.md`\n```\n@fenced.md\n```\n- @my\\ notes.md#top\n(@docs\\win.md)';
  expect(importsIn(text)).toEqual(['my notes.md', 'docs/win.md)', 'docs/win.md']);
});

test.each([
  [
    '.claude/rules/a.md',
    'paths:\n  - "src/**/*.{ts,tsx}" # Ours.\n  - lib/**\nother: x',
    ['src/**/*.{ts,tsx}', 'lib/**'],
  ],
  ['.claude/rules/a.md', "paths: ['a/**', 'b/**']", ['a/**', 'b/**']],
  ['.github/instructions/a.instructions.md', 'applyTo: "*.ts,*.tsx"', ['*.ts', '*.tsx']],
  ['.github/instructions/a.instructions.md', "applyTo: '**'", []],
  ['.cursor/rules/a.mdc', 'globs: *.ts\nalwaysApply: false', ['*.ts']],
  ['.cursor/rules/a.mdc', 'globs: *.ts\nalwaysApply: true', []],
  ['.cursor/rules/a.mdc', 'globs:\nalwaysApply: false', null],
])('%s with %j is for %j', (path, header, patterns) => {
  expect(patternsOf(path, `---\n${header}\n---\nRule.`)).toEqual(patterns);
});
