import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseJsonFile } from '../../protocol/api/json.ts';

test.each([
  ['{\n  "checks": [1,]\n}', 'expected a value at line 2, column 16'],
  ['\ufeff{\r\n  "a": true,\r\n}\r\n', 'expected a name in double quotes at line 3, column 1'],
  ['{"a": -1.5e+3, "b": "\\u00e9\\n" "c": null}', 'expected a comma at line 1, column 32'],
  ['{"a": tru}', 'unexpected text at line 1, column 7'],
  ['{}\n// note', 'unexpected comment at line 2, column 1'],
  ['{"a": "open', 'unclosed string at line 1, column 7'],
  ['', 'unexpected end of the file at line 1, column 1'],
])('the syntax error in %j is named by line and column', (source, problem) => {
  expect(() => parseJsonFile('hubo.json', Buffer.from(source), z.unknown())).toThrow(
    new Error(`hubo.json is not valid JSON: ${problem}.`),
  );
});

test('a file of nothing but open brackets is still refused by name', () => {
  expect(() => parseJsonFile('hubo.json', Buffer.from('['.repeat(100_000)), z.unknown())).toThrow(
    'hubo.json is not valid JSON: it is nested too deeply.',
  );
});
