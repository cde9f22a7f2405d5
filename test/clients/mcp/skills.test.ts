import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');

// `skills add` copies each skill's folder alone, so they can share no file.
test('both skills have the same instructions for following a session', () => {
  const [implement, review] = ['hubo', 'hubo-review'].map(
    (skill) => read(`skills/${skill}/SKILL.md`).match(/## Follow the session.*/s)[0],
  );
  expect(review).toBe(implement);
});

// Hosts cache a plugin by its version, and would keep old skills beside a new service.
test.each(['.claude-plugin', '.codex-plugin'])("the manifest in %s has the package's version", (folder) => {
  expect(JSON.parse(read(`skills/${folder}/plugin.json`)).version).toBe(JSON.parse(read('package.json')).version);
});
