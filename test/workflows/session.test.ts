// The built session workflow on a real Temporal server, with stub activities.
import { Client, Connection } from '@temporalio/client';
import { arrayFromPayloads, defaultPayloadConverter, type PayloadCodec } from '@temporalio/common';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { expect, onTestFinished, test } from 'vitest';
import { outlineOf } from '../../protocol/text/outline.ts';
import { DECISION_SIGNAL, workflowIdOf } from '../../protocol/workflow.ts';
import { Play } from '../protocol/play.ts';
import { startTemporal } from '../support/servers.ts';

const SESSION_ID = 'abc';
// Each adds a dozen events or more, so together they take the history past the 1,000 at which a run should end.
const EARLY_SIGNALS = Array.from({ length: 90 }, (_, index) => `early ${index}`);

Runtime.install({ logger: new DefaultLogger('ERROR') });

test('a waiting session continues as new with signals in flight, and takes each once and in order', async () => {
  const temporal = await startTemporal();
  const connection = await Connection.connect({ address: temporal.address });
  const workerConnection = await NativeConnection.connect({ address: temporal.address });
  onTestFinished(async () => {
    await Promise.all([connection.close(), workerConnection.close()]);
    await temporal.stop();
  });
  const { workflow } = new Client({ connection });
  const workflowId = workflowIdOf(SESSION_ID);
  const send = (value?: string) => value && workflow.getHandle(workflowId).signal(DECISION_SIGNAL, value);

  // It waits at its second escalation, so that a new run cannot get the id right by default.
  const question = { question: { text: 'Which?' } };
  const waiting = await outlineOf(
    new Play().report(question).decide({ text: 'This.' }).report(question).ledger,
    1,
    async (text) => text,
  );
  const taken = [];
  let runs = 0;
  const activities = {
    async load() {
      if (++runs === 2) await send('while the new run loads');
      return waiting;
    },
    async decide(_sessionId, { value, expectedId }) {
      taken.push([value, expectedId]);
      return runs === 1 ? waiting : { ...waiting, phase: 'cancelled', escalation: null, webhookCount: 0 };
    },
    async notify() {},
  };

  // Between emptying its inbox and continuing as new, the workflow waits only for the start of its notification.
  const unsent = { whileNotifying: [...EARLY_SIGNALS], whileContinuing: ['while the run ends'] };
  const codec = beforeEachCommand(async (args) => {
    if (args === JSON.stringify([SESSION_ID, 'E2', 1])) await send(unsent.whileNotifying.shift());
    if (args === JSON.stringify([SESSION_ID, 'E2'])) await send(unsent.whileContinuing.shift());
  });
  const worker = await Worker.create({
    connection: workerConnection,
    taskQueue: 'test',
    workflowBundle: { codePath: 'dist/workflows/bundle.js' },
    dataConverter: { payloadCodecs: [codec] },
    activities,
  });
  const options = { workflowId, taskQueue: 'test', args: [SESSION_ID], workflowExecutionTimeout: 60_000 };
  await worker.runUntil(workflow.execute('huboSession', options));

  const sent = [...EARLY_SIGNALS, 'while the run ends', 'while the new run loads'];
  expect(taken).toEqual(sent.map((value) => [value, 'E2']));
  expect(runs).toBe(2);
});

/**
 * A worker encodes a command's arguments after the workflow has issued it and before the server hears of it. So a
 * signal that `act` sends is in flight at exactly that command, with no race. `act` gets the arguments as JSON.
 */
function beforeEachCommand(act: (args: string) => Promise<void>): PayloadCodec {
  return {
    async encode(payloads) {
      await act(JSON.stringify(arrayFromPayloads(defaultPayloadConverter, payloads)));
      return payloads;
    },
    decode: async (payloads) => payloads,
  };
}
