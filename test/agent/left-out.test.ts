import { expect, test } from 'vitest';
import { stepsOfChecks } from '../../agent/left-out/check-steps.ts';
import { isLeftover, isSource } from '../../agent/left-out/file-kinds.ts';
import { purposeOf } from '../../agent/left-out/purpose.ts';

const files = {
  'package.json': JSON.stringify({ scripts: { pretest: 'node codegen.js', test: 'tsc && node run.js' } }),
  Makefile: 'verify:\n\t@cc -o app app.c\n\t./app\n',
};
const checks = ['npm test', 'make verify'];
const steps = await stepsOfChecks(checks, async (path) => files[path]);
const purpose = (command: string) => purposeOf(command, { checks, steps });

test.each([
  ['npm test', 'src/a.js', true],
  ['cd . && CI=1 npm run test 2>&1 | tee all.txt | tail -5', 'all.txt', true],
  ['npx tsc', 'src/a.js', true],
  ['node run.js --only a > seen.txt; cat seen.txt', 'seen.txt', true],
  ['cc -o app app.c', 'app', true],
  ['.venv/bin/python -m pytest -q --junitxml=r.xml', 'r.xml', true],
  ['python3 app.py', 'src/__pycache__/a.cpython-312.pyc', true],
  ['npm install ./pad.tgz', 'node_modules/pad/index.js', true],
  ['node make-data.js && npm test', 'coverage/lcov.info', true],
  ["cat > b.js <<'EOF'\nnode other.js\nEOF\nnpm test", 'result.txt', true],
  ["cat > b.js <<'EOF'\nnode other.js\nEOF\nnpm test", 'b.js', false],
  ['cd src && cp -r a b && npm test', 'src/b/x.js', false],
  ['for n in 1 2; do echo > f$n.txt; done; npm test', 'f1.txt', false],
  ['node make-data.js && npm test', 'data.json', false],
  ['node codegen.js', 'src/parser.js', false],
  ['npm test -- -u', 'test/expected.txt', false],
  ['npm test', 'test/__snapshots__/a.test.js.snap', false],
  ['cargo test', 'Cargo.lock', false],
  ['echo "npm test" > notes.txt', 'notes.txt', false],
  ['node cli.js > test/expected.log', 'test/expected.log', false],
  ['cp -r x test/fixtures/node_modules', 'test/fixtures/node_modules/x/index.js', false],
])('after %j, %s is a leftover: %s', (command, path, expected) => {
  expect(isLeftover(path, purpose(command))).toBe(expected);
});

test.each([
  ['echo 1 > web/lib/money.js', 'web/lib/money.js', true],
  ['cd src/build && echo {} > rules.json', 'src/build/rules.json', true],
  ['python3 scaffold.py', 'app/data/models.py', true],
  ['python3 app.py', 'app/data/state.json', false],
  ['mkdir -p lib && npx babel src -d lib', 'lib/a.js', false],
  ['npm test', 'lib/a.js', false],
  ['cp a.js dist/a.js', 'dist/a.js', false],
  ['echo 1 > node_modules/pad/index.js', 'node_modules/pad/index.js', false],
  ['node app.js > debug.log', 'debug.log', false],
])('after %j, the ignored %s is source: %s', (command, path, expected) => {
  expect(isSource(path, purpose(command))).toBe(expected);
});
