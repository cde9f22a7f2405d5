import { expect, test } from 'vitest';
import { put } from '../support/repo.ts';
import { setUp } from './harness.ts';

const endless = `node -e "(function more() { process.stdout.write('y\\n'.repeat(9999), () => setImmediate(more)) })()"`;
const failsLate = '{ echo first; sleep 0.2; seq 99999; exit 4; }';

test.each([
  ['yes | head -1', 0, 'y\n'],
  ['yes | grep y | head -1 && echo next', 0, 'y\nnext\n'],
  ['set -e; yes | head -1; echo next', 0, 'y\nnext\n'],
  [`${endless} 2>/dev/null | head -1`, 0, 'y\n'],
  [`${failsLate} | head -1`, 4, 'first\n'],
  ['(echo a; exit 3) 2>&1 | tail -8', 3, 'a\n'],
  ['true | (exit 3) | cat && echo next', 3, ''],
  ['true | (exit 3)', 3, ''],
  ['exit 3 | cat', 3, ''],
  ['false | cat || echo handled', 0, 'handled\n'],
  ['(cd / && false | cat)', 1, ''],
  ['found=$(false | cat) && echo next', 1, ''],
  ['if false | tail; then echo passed; else exit 2; fi', 2, ''],
  ['{ echo é >&2; false; } |& tr -d "\\n" # note | cat', 1, 'é'],
  ['cat <<END | sh | cat\necho "a | b"; exit 5\nEND', 5, 'a | b\n'],
  ['cat <<END |\nhello\nEND\ntr h j', 0, 'jello\n'],
  ['false | while read -r line; do :; done > /dev/null', 1, ''],
  [`(exit 3) | cat; echo "\${PIPESTATUS[@]}"`, 0, '3 0\n'],
  ['! { echo error; false; } | grep error', 1, 'error\n'],
  ['if { echo error; false; } | grep -q error; then exit 6; fi', 6, ''],
  [`sh -c 'yes | head -1; false | cat'`, 1, 'y\n'],
  [`env A=1 bash -ec "echo 'it is' \\$0 | cat; false | cat; echo next" name`, 1, 'it is name\n'],
  ['CODE=7; sh -c "(exit $CODE) | cat"', 7, ''],
  ['bash own.sh && . ./own.sh | cat', 0, ''],
  [`echo sh -c 'a | b'`, 0, 'sh -c a | b\n'],
])('with strict pipelines, %j exits with %i', async (command, exitCode, output) => {
  const { run, sandboxPaths } = await setUp();
  put(sandboxPaths.root, { 'own.sh': 'false | true\n' });
  expect(await run(command, { strictPipelines: true })).toMatchObject({ exitCode, output });
});

test('other commands have the pipelines of an ordinary shell', async () => {
  const { run } = await setUp();
  expect((await run('false | cat')).exitCode).toBe(0);
});
