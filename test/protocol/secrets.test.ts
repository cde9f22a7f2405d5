import { expect, test } from 'vitest';
import { hideSecrets, secretsIn } from '../../protocol/secrets.ts';

test('only values of secret names are hidden, and no stock word or short value', () => {
  const secrets = secretsIn({ api_key: 'a.b*(cdef', MODE: 'production', DB_PASSWORD: 'postgres', PIN_KEY: '12' });
  expect(hideSecrets('a.b*(cdef axb(cdef production postgres 12', secrets)).toBe(
    '[REDACTED: the variable api_key] axb(cdef production postgres 12',
  );
});

test('each line of a value is hidden by itself, and hiding twice changes nothing', () => {
  const secrets = secretsIn({ TLS_KEY: 'first-line\r\nvariable\n' });
  const hidden = hideSecrets('+first-line\n+variable\n', secrets);
  expect([hidden, hideSecrets(hidden, secrets)]).toEqual(
    Array(2).fill('+[REDACTED: the variable TLS_KEY]\n'.repeat(2)),
  );
});

test('in data, the fields that tell kinds apart stay as they are', () => {
  const hidden = hideSecrets({ severity: 'critical', rows: [['critical', 1]] }, secretsIn({ KEY: 'critical' }));
  expect(hidden).toEqual({ severity: 'critical', rows: [['[REDACTED: the variable KEY]', 1]] });
});
