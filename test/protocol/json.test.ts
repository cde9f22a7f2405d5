import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseJsonFile } from '../../protocol/api/json.ts';

test.each([
  ['{\n  "checks": [1,]\n}', '"]" at line 2, column 16'],
  ['\ufeff{\r\n  "a": true,\r\n}\r\n', '"}" at line 3, column 1'],
  ['{"a": -1.5e+3, "b": "\\u00e9\\n" "c": null}', '"\\"" at line 1, column 32'],
  ['{"a": tru}', '"}" at line 1, column 10'],
  ['{}\n// note', '"/" at line 2, column 1'],
  ['{"a": "open', 'end of the file at line 1, column 12'],
  ['', 'end of the file at line 1, column 1'],
])('the syntax error in %j is named by line and column', (source, fault) => {
  expect(() => parseJsonFile('hubo.json', Buffer.from(source), z.unknown())).toThrow(
    new Error(`hubo.json is not valid JSON: unexpected ${fault}.`),
  );
});
