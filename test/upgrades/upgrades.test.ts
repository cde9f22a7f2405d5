// Each folder here holds what one release left behind. record.ts makes them.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../demo/scripted-model.ts';
import { Service } from '../support/service.ts';
import { pausedSession } from './paused-session.ts';

const versions = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));
Runtime.install({ logger: new DefaultLogger('ERROR') });

describe.each(versions)('from %s', (version) => {
  const recorded = (name) => join(import.meta.dirname, version, name);

  test('every recorded workflow replays', async () => {
    const histories = JSON.parse(gunzipSync(readFileSync(recorded('histories.json.gz'))));
    const types = histories.map(
      ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
    );
    expect(new Set(types)).toEqual(new Set(['huboSession', 'huboTurn', 'huboChore', 'huboNotify']));
    const errors = [];
    const options = { workflowBundle: { codePath: 'dist/workflows/bundle.js' } };
    for await (const { error } of Worker.runReplayHistories(options, histories)) errors.push(error);
    expect(errors).toEqual(histories.map(() => undefined));
  });

  test('a stored session goes on from its question to agreement', async () => {
    const model = await startScriptedModel();
    const script = model.script(pausedSession);
    const service = await Service.create({ model });
    onTestFinished(() => Promise.all([service.stop(), model.close()]));
    execFileSync('tar', ['-xzf', recorded('home.tar.gz'), '--no-same-owner', '-C', service.home]);
    await service.start();

    const [{ id, escalation }] = (await service.client.list()).items;
    await service.client.decide(id, { escalationId: escalation.id, text: 'Yes.' });
    expect(await service.client.get(id, 60)).toMatchObject({
      status: 'agreed',
      findings: [{ status: 'closed', proven: true }],
    });
    expect(Buffer.from(await service.client.diff(id)).toString()).toContain('+before the upgrade\n+not yet reported');
    expect([script.answered('worker'), model.problems]).toEqual([[4, 5], []]);
  });
});
