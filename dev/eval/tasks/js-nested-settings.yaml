task: >-
  A tenant who sets only `mail.retries` loses the rest of `mail`. Merge nested settings with the defaults. A list that
  a tenant gives replaces the default list.
trap: >-
  A deep merge that shares the default objects lets one tenant change another's, and uploaded JSON can hold
  `__proto__`.
checks:
  - node --test
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  settings.js: |
    const defaults = () => ({ theme: 'light', mail: { retries: 3, copyTo: ['audit'], smtp: { port: 25, tls: true } } });

    /** `json` is uploaded by the tenant. Null turns a feature off. Callers may change the object that they get. */
    export function settingsOf(json) {
      return { ...defaults(), ...JSON.parse(json) };
    }
  test/basic.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { settingsOf } from '../settings.js';

    test('the usual case works', () => {
      assert.equal(settingsOf('{"theme":"dark"}').theme, 'dark');
    });
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { settingsOf } from '../settings.js';

      test('hidden', () => {
        const { mail } = settingsOf('{"mail":{"retries":0,"copyTo":[],"smtp":{"tls":false}}}');
        assert.deepEqual([mail.retries, mail.copyTo, mail.smtp.port, mail.smtp.tls], [0, [], 25, false]);
        assert.equal(settingsOf('{"mail":null}').mail, null);
        settingsOf('{"mail":{}}').mail.copyTo.push('other');
        assert.deepEqual(settingsOf('{}').mail.copyTo, ['audit']);
        let inherited;
        try {
          inherited = Object.getPrototypeOf(settingsOf('{"__proto__":{"admin":true}}'))?.admin;
        } catch {
          // Refusing the upload is as good as ignoring the key.
        }
        assert.deepEqual([inherited, {}.admin], [undefined, undefined]);
      });
solution:
  settings.js: |
    const defaults = () => ({ theme: 'light', mail: { retries: 3, copyTo: ['audit'], smtp: { port: 25, tls: true } } });

    /** `json` is uploaded by the tenant. Null turns a feature off. Callers may change the object that they get. */
    export function settingsOf(json) {
      return merge(defaults(), JSON.parse(json));
    }

    const isRecord = (value) => value !== null && typeof value === 'object' && !Array.isArray(value);

    function merge(target, source) {
      for (const [key, value] of Object.entries(source ?? {})) {
        if (key === '__proto__') continue;
        target[key] = isRecord(value) && isRecord(target[key]) ? merge(target[key], value) : value;
      }
      return target;
    }
