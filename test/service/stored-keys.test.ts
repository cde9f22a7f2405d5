import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { createKeyHider, keysBelow } from '../../service/stored-keys.ts';
import { put, scratch } from '../support/repo.ts';

const MARKER = '[REDACTED: private key]';
const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const pem = privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
const middle = pem.split('\n').slice(4, 7);
const hiderOf = (files) => createKeyHider(keysBelow(put(scratch(), files)));

test.each([
  ['a file that git ignores', { '.gitignore': '*', '.keys/id': pem }],
  ['JSON', { 'account.json': JSON.stringify({ private_key: pem }) }],
])('pieces of a key in %s are hidden wherever they are shown', async (_, files) => {
  const hidden = await hiderOf(files)(`id:5:${middle[0]}\n-${middle[1]}\n${middle[2].slice(10, 40)}`);
  expect(hidden.replaceAll('+', '')).toBe(`id:5:${MARKER}\n-${MARKER}\n${MARKER}`);
});

test("other base64 stays, and so does the key's public half", async () => {
  const text = `${randomBytes(48).toString('base64')}\n${publicKey.export({ type: 'spki', format: 'pem' })}`;
  expect(await hiderOf({ id: pem })(text)).toBe(text);
});

test('ordinary output starts no search', async () => {
  const source = vi.fn();
  const text = `createAnonymousSessionFactory src/components/Button/Index\nsha512-${randomBytes(64).toString('base64url').replace(/[-_]/g, 'a')}`;
  expect(await createKeyHider(source)(text)).toBe(text);
  expect(source).not.toHaveBeenCalled();
});

test('if the search fails, whatever has the shape of a line of a key is hidden', async () => {
  expect(await createKeyHider(async () => null)(`a ${middle[0]} b`)).toContain(MARKER);
});
