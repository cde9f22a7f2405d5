import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { findTemporal } from '../../worker/programs.ts';
import { put, scratch } from '../support/repo.ts';

// It stands for the SDK's download, which needs the internet.
vi.mock('execa', () => ({ execa: vi.fn() }));
afterEach(() => void vi.unstubAllEnvs());

function failAfterWriting(name: string): string {
  const tools = scratch();
  vi.stubEnv('PATH', scratch());
  vi.mocked(execa).mockImplementation(async () => {
    put(tools, { [`temporal-download/${name}`]: '' });
    throw new Error('Failed to start ephemeral server');
  });
  return tools;
}

test('a Temporal that was downloaded whole is used, though it was slow to start', async () => {
  const tools = failAfterWriting('temporal');
  expect(await findTemporal(tools)).toBe(join(tools, 'temporal-download/temporal'));
});

test('half a download is a failed one', async () => {
  await expect(findTemporal(failAfterWriting('temporal.downloading'))).rejects.toThrow('could not be downloaded');
});
