// Installs Hubo outside the checkout, from a tarball and from a git URL (so, from the last commit), and uses each.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';

const checkout = join(import.meta.dirname, '../..');
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hubo-install-')));
const run = execa({ cwd: folder, stdin: 'ignore', timeout: 600_000 });

try {
  const { stdout: tarball } = await run({ cwd: checkout })`npm pack --silent --pack-destination ${folder}`;
  await check('tarball', ['--ignore-scripts', join(folder, tarball)]);
  await check('git', ['--install-links', `git+${pathToFileURL(checkout)}`]);
} finally {
  rmSync(folder, { recursive: true, force: true });
}

async function check(source, installArguments) {
  const prefix = join(folder, source);
  await run`npm install --global --prefix ${prefix} --no-audit --no-fund ${installArguments}`;
  const hubo = join(prefix, 'bin/hubo');
  const installed = (file) => import(pathToFileURL(join(prefix, 'lib/node_modules/hubo/dist/demo', file)));

  assert.match((await run`${hubo} demo`).stdout, /^Outcome: agreed/);

  const { clear, report, write } = await installed('replies.js');
  const model = await (await installed('scripted-model.js')).startScriptedModel();
  const env = await (await installed('isolation.js')).isolatedVariables(join(prefix, 'home'), model);
  const repo = join(prefix, 'repo');
  const asUser = run({ cwd: repo, env, extendEnv: false });
  mkdirSync(repo);
  writeFileSync(join(repo, 'a.txt'), 'one\n');
  try {
    const { tag } = model.script({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
    await asUser`git init --quiet`;
    await asUser`${hubo} run ${tag} --check ${'grep -q two a.txt'} --apply`;
    assert.equal(readFileSync(join(repo, 'a.txt'), 'utf8'), 'two\n');
    const page = await fetch((await asUser`${hubo} web`).stdout);
    assert.match(`${page.status} ${page.headers.get('content-type')}`, /^200 text\/html/);
  } finally {
    await model.close();
    await asUser`${hubo} stop`;
  }
  console.log(`Installed from ${source}: hubo demo, hubo run and the web page work.`);
}
