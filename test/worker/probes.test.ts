import { expect, onTestFinished, test } from 'vitest';
import { configSchema } from '../../protocol/api/config.ts';
import { createSandbox } from '../../sandbox/create-sandbox.ts';
import { markAlive } from '../../store/cluster/workers.ts';
import { openStore } from '../../store/database/open.ts';
import { serveProbes } from '../../worker/probes.ts';
import { watchSandbox } from '../../worker/sandbox-probe.ts';
import { scratch } from '../support/repo.ts';
import { freePort } from '../support/service.ts';

test.runIf(process.platform === 'linux')(
  'a worker whose sandbox does not start is alive, but not healthy',
  async () => {
    const [home, port, warnings] = [scratch(), await freePort(), []];
    const redact = async (value) => value;
    const store = await openStore({ home, databaseUrl: undefined }, redact);
    const sandbox = createSandbox({ home, programs: {}, config: configSchema.parse({}), redact });
    const sandboxWorks = watchSandbox(sandbox, new AbortController().signal, (error) => warnings.push(error));
    await markAlive(store.db, 'worker', null);
    onTestFinished(await serveProbes({ store, environment: { host: '127.0.0.1' } }, 'worker', port, { sandboxWorks }));
    onTestFinished(() => Promise.all([sandbox.close(), store.close()]));

    const [health, life] = await Promise.all(
      ['healthz', 'livez'].map((path) => fetch(`http://127.0.0.1:${port}/${path}`)),
    );
    expect([health.status, await health.text(), life.status]).toEqual([503, expect.stringContaining('sandbox'), 200]);
    expect(warnings).toHaveLength(1);
  },
);
