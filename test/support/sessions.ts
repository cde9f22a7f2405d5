// One service and one scripted model for a test file, and sessions on them.

import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type ScriptedModel, type ScriptOptions, startScriptedModel } from '../../demo/scripted-model.ts';
import { type Cluster, type ClusterOptions, startCluster } from './cluster.ts';
import { git, makeRepo } from './repo.ts';
import { type Service, type ServiceOptions, startService, until } from './service.ts';

type Given<Options> = Omit<Options, 'model'> | ((model: ScriptedModel) => Omit<Options, 'model'>);

export const useHubo = (options: Given<ServiceOptions> = {}) => use(startService, options);

/** As `useHubo`, with a cluster as its `service`. */
export const useCluster = (options: Given<ClusterOptions> = {}) => use(startCluster, options);

function use<T extends Service | Cluster>(
  start: (options: ClusterOptions) => Promise<T>,
  options: Given<ClusterOptions>,
) {
  const hubo = {
    model: undefined as unknown as ScriptedModel,
    service: undefined as unknown as T,

    /** Starts a session whose roles follow the scripts. By default its repository holds a.txt with "one". */
    async begin(scripts: ScriptOptions, { task = 'Change the file.', ...request } = {}) {
      const script = hubo.model.script(scripts);
      const repo = 'repo' in request ? request.repo : makeRepo();
      const { client } = hubo.service;
      const { id } = await client.start({ ...request, repo, task: `${task} ${script.tag}` });

      async function settles(status: string) {
        const poll = () => client.get(id, 5).then((now) => now.status !== 'running' && now);
        const session = await until(`the session to be ${status}`, poll);
        expect(session.status, JSON.stringify(session.escalation ?? session.failure)).toBe(status);
        return session;
      }
      return Object.assign(script, {
        id,
        repo,
        settles,
        /** The result must hold in a fresh clone at once, while the test's own servers and files are still there. */
        async agreed() {
          const session = await settles('agreed');
          await hubo.service.holdAgreementsToClones();
          return session;
        },
        async waits(kind: string) {
          const { escalation } = await settles('waiting');
          expect(escalation.kind, escalation.question).toBe(kind);
          return escalation;
        },
        decide: (escalation, decision = {}) => client.decide(id, { escalationId: escalation.id, ...decision }),
        /** A file on the session's branch, without its last newline. */
        delivered: (path = 'a.txt') => git(repo, 'show', `hubo/${id}:${path}`),
      });
    },
  };
  beforeAll(async () => {
    hubo.model = await startScriptedModel();
    hubo.service = await start({
      model: hubo.model,
      ...(typeof options === 'function' ? options(hubo.model) : options),
    });
  });
  afterEach(() => expect(hubo.model.problems.splice(0)).toEqual([]));
  afterAll(() => Promise.all([hubo.service?.stop(), hubo.model?.close()]));
  return hubo;
}

export function statusesOf(items: { id: string; status: string }[]): Record<string, string> {
  return Object.fromEntries(items.map(({ id, status }) => [id, status]));
}

/** Matches a tool's error that holds this text. */
export function refusal(text: string) {
  return { isError: true, text: expect.stringContaining(text) };
}
