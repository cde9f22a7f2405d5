import { expect, test } from 'vitest';
import { configSchema } from '../../protocol/api/config.ts';
import { isAllowedRepo } from '../../service/settings/repositories.ts';

const config = configSchema.parse({
  repositories: [
    '/srv/code',
    'https://good.invalid/acme',
    'ssh://git@good.invalid/acme/',
    'git@good.invalid:acme/',
    'ssh://[fd00::1]/',
  ],
});

test.each([
  ['/srv/code/app', true],
  ['file:///srv/code/app', true],
  ['https://user:token@good.invalid/acme/app', true],
  ['git@good.invalid:acme/app', true],
  ['ssh://git@[fd00::1]/app', true],
  ['/srv/code-old', false],
  ['/srv/code/../other', false],
  ['https://good.invalid/acme-rival/app', false],
  ['https://good.invalid/acme/%2e%2e/rival', false],
  ['ssh://git@[other.invalid]@good.invalid/acme/app', false],
  ['git@good.invalid:acme/@[other.invalid]:app', false],
])('%s is allowed: %s', async (repo, isAllowed) => {
  expect(await isAllowedRepo(config, repo)).toBe(isAllowed);
});
