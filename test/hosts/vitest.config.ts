import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/hosts/*.test.ts'],
    testTimeout: 1_800_000,
    hookTimeout: 1_200_000,
    reporters: 'verbose',
    fileParallelism: false,
  },
});
