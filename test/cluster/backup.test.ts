// The procedures of docs/operations.md.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bash, clear, edit, report } from '../../demo/replies.ts';
import { Cluster } from '../support/cluster.ts';
import { scratch } from '../support/repo.ts';
import { startTemporal } from '../support/servers.ts';
import { Service, until } from '../support/service.ts';
import { useCluster, useHubo } from '../support/sessions.ts';

/** Leaves a session with an edit that is in no repository, backs up, and finishes it on what was restored. */
async function survives(hubo, backUpAndRestore) {
  const worker = [
    edit('a.txt', 'one', 'one more'),
    report({ question: { text: 'Go on?' } }),
    bash('cat a.txt'),
    report(),
  ];
  const run = await hubo.begin({ worker, reviewer: [clear()] }, { checks: ['grep more a.txt'] });
  const { id: escalationId } = await run.waits('question');

  const { client } = await backUpAndRestore();
  await client.decide(run.id, { escalationId, text: 'Yes.' });
  await until('agreement', async () => (await client.get(run.id, 5)).status === 'agreed');
  expect([run.delivered(), run.answered('worker')]).toEqual(['one more', [0, 1, 2, 3]]);
  expect(run.result('worker', 2).text).toContain('one more');
}

describe('on one machine', () => {
  const hubo = useHubo();

  test('an archive of the home, without checkouts or Temporal, carries a session to another folder', () =>
    survives(hubo, async () => {
      const archive = join(scratch(), 'hubo.tar.gz');
      await hubo.service.kill('SIGTERM');
      execFileSync('tar', [
        '-czf',
        archive,
        '-C',
        hubo.service.home,
        '--exclude=checkouts',
        '--exclude=temporal.*',
        '.',
      ]);
      await hubo.service.stop();

      const restored = await Service.create({ model: hubo.model });
      onTestFinished(() => restored.stop());
      execFileSync('tar', ['-xzf', archive, '-C', restored.home]);
      await restored.start();
      return restored;
    }));
});

describe('in a cluster', () => {
  const hubo = useCluster({ workers: 1 });

  test('a dump of the live database carries a session to new workers and an empty Temporal', () =>
    survives(hubo, async () => {
      const { postgres, databaseUrl, workers } = hubo.service;
      const dump = join(scratch(), 'hubo.dump');
      execFileSync(join(postgres.bin, 'pg_dump'), ['--format=custom', `--file=${dump}`, databaseUrl]);
      await workers[0].destroy();

      const emptyUrl = await postgres.createDatabase();
      execFileSync(join(postgres.bin, 'pg_restore'), ['--no-owner', `--dbname=${emptyUrl}`, dump]);
      const restored = new Cluster(postgres, await startTemporal(), emptyUrl, { model: hubo.model });
      onTestFinished(() => restored.stop());
      await Promise.all([restored.add('api'), restored.add('worker')]);
      return restored;
    }));
});
