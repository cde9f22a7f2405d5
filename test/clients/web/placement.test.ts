import { createTwoFilesPatch } from 'diff';
import { expect, test } from 'vitest';
import { diffFiles } from '../../../clients/web/session/diff/diff-files.ts';
import { place } from '../../../clients/web/session/diff/placement.ts';
import { excerptOf } from '../../../protocol/excerpts.ts';

const fn = (name: string) =>
  `function ${name}(input) {\n  if (!input.${name}) {\n    return null;\n  }\n  use(input.${name});\n}\n`;
const handler = (name: string) =>
  `function ${name}(id) {\n  requireUser(request);\n  const key = id;\n  const row = await find(key);\n  ${name}(row);\n}\n`;
const filler = Array.from({ length: 20 }, (_, line) => `const filler${line} = ${line};\n`).join('');

/** Where a finding goes that was raised at `line` of `then`, now that the file is `now`. */
function placed(baseline: string, then: string, line: number, now: string) {
  const [file] = diffFiles(createTwoFilesPatch('a/f', 'b/f', baseline, now, '', '', { context: 3 }));
  const where = place({ location: { path: 'f', line } }, file, excerptOf(then, line, baseline), false);
  return where.line?.after ?? where.apart?.why;
}

test.each([
  ['nothing has changed', '', fn('a') + fn('b'), 9, fn('a') + fn('b'), 9],
  ['a line with a twin has moved', '', fn('a') + fn('b'), 3, fn('b') + fn('a'), 9],
  ['only the twin is left', '', fn('a') + fn('b'), 3, fn('b'), 'outdated'],
  [
    'a twin is new, and it has been mended',
    '',
    fn('a'),
    3,
    fn('a').replace('return null', 'throw a') + fn('b'),
    'outdated',
  ],
  [
    'it has been mended, and a copied block has not',
    '',
    handler('a') + handler('b'),
    3,
    handler('a').replace('= id', '= +id') + handler('b'),
    'outdated',
  ],
  ['one line is added right above it', '', fn('a'), 5, fn('a').replace('  use', '  log();\n  use'), 6],
  ['many lines are added right above it', '', handler('a'), 3, handler('a').replace('  const key', `${filler}$&`), 23],
  ['it is indented anew', '', fn('a'), 5, `{\n${fn('a').replace(/^(?=.)/gm, '  ')}}\n`, 6],
  ['its line ends have changed', '', fn('a'), 5, `\r\n${fn('a').replaceAll('\n', '\r\n')}`, 6],
  ['it has been rewritten', '', fn('a'), 5, fn('a').replace('use', 'take'), 'outdated'],
  ['it is old code, far from the change', filler, `${filler}new\n`, 5, `${filler}newer\n`, 'outside'],
  [
    'it is old code that the change has copied',
    filler,
    `${filler}new\n`,
    5,
    `${filler}const filler4 = 4;\n`,
    'outside',
  ],
  [
    'it is old code, and the change has come near',
    filler,
    `${filler}new\n`,
    5,
    filler.replace('const filler3', '\n$&'),
    6,
  ],
  ['it is old code, and has been changed', filler, `${filler}new\n`, 5, filler.replace('= 4', '= 40'), 'outdated'],
])('a finding is placed rightly when %s', (_, baseline, then, line, now, expected) => {
  expect(placed(baseline, then, line, now)).toBe(expected);
});
