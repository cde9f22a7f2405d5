// Each folder here holds what one release left behind. record.ts makes them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type Script, type ScriptedModel, startScriptedModel } from '../../demo/scripted-model.ts';
import type { Session } from '../../protocol/api/session.ts';
import { git, initRepo } from '../support/git.ts';
import { hasExited, Service, until } from '../support/service.ts';
import { type Recorded, repliesPaid, servedFor } from './served.ts';
import { stories, tagOf } from './stories.ts';

const versions = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));
Runtime.install({ logger: new DefaultLogger('ERROR') });

describe.each(versions)('from %s', (version) => {
  const recorded = (name) => join(import.meta.dirname, version, name);

  test('every recorded workflow replays', async () => {
    const histories = readJson(recorded('histories.json.gz'));
    const types = histories.map(
      ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
    );
    expect(new Set(types)).toEqual(new Set(['huboSession', 'huboTurn', 'huboChore', 'huboNotify']));
    const errors = [];
    const options = { workflowBundle: { codePath: 'dist/workflows/bundle.js' } };
    for await (const { error } of Worker.runReplayHistories(options, histories)) errors.push(error);
    expect(errors).toEqual(histories.map(() => undefined));
  });

  describe('the recorded home', () => {
    const sessions: Record<string, Recorded> = readJson(recorded('served.json.gz'));
    const names = Object.keys(sessions);
    const scripts = new Map<string, Script>();
    let model: ScriptedModel;
    let service: Service;

    beforeAll(async () => {
      model = await startScriptedModel();
      for (const name of names) scripts.set(name, model.script({ ...stories[name].script, tag: tagOf(name) }));
      service = await Service.create({ model });
      execFileSync('tar', ['-xzf', recorded('home.tar.gz'), '--no-same-owner', '-C', service.home]);
    });
    afterAll(() => Promise.all([service?.stop(), model?.close()]));

    // With no worker, the running sessions stay as they were recorded.
    describe('with the API alone', () => {
      beforeAll(async () => {
        const api = service.launch('api');
        await until('the API', () => {
          if (hasExited(api)) throw new Error(`The API exited. Its log ends:\n${service.log().slice(-3000)}`);
          return service.http('GET', '/livez').catch(() => null);
        });
      });
      afterAll(() => service.kill());

      test.each(names)('the session "%s" is served with all that it had', async (name) => {
        const before = sessions[name];
        const now = await servedFor(service.client, before.session.id, 20_000, before.events.length);
        // The links hold a port, and a running session's clock goes on.
        const { links, minutes, ...fields } = before.session;
        expect(now.session).toMatchObject(fields.status === 'running' ? fields : { ...fields, minutes });
        expect(now.exchange).toMatchObject(before.exchange);
        expect(now.events).toMatchObject(before.events);
        expect(now.diff).toBe(before.diff);
        const found = await service.client.list({ q: now.session.title, since: fields.createdAt });
        expect([now.session.title, found.items.map(({ id }) => id)]).toEqual([
          expect.stringMatching(/\w/),
          expect.arrayContaining([fields.id]),
        ]);

        const [outcome, exchange] = partsOf(now.transcript);
        expect(exchange).toBe(partsOf(before.transcript)[1]);
        for (const fact of factsOf(before.session)) expect(outcome).toContain(fact);
      });
    });

    describe('with a worker', () => {
      beforeAll(() => service.start());

      const unfinished = names.filter((name) => stories[name].afterUpgrade);
      test.each(unfinished)('the session "%s" ends in agreement, and pays for no stored reply again', async (name) => {
        const { client } = service;
        const { session, exchange, paid } = sessions[name];
        const { id, escalation, usage } = session;
        const { decision, diff } = stories[name].afterUpgrade;
        if (escalation) await client.decide(id, { escalationId: escalation.id, ...decision });
        const end = await client.get(id, 60);

        expect(end.status, `${end.escalation?.question} ${model.problems}`).toBe('agreed');
        expect(Buffer.from(await client.diff(id)).toString()).toContain(diff);
        expect((await client.exchange(id)).slice(0, exchange.length)).toMatchObject(exchange);
        const paidNow = repliesPaid(scripts.get(name));
        for (const [role, places] of Object.entries(paid)) {
          const all = [...places, ...paidNow[role]];
          expect(all, `the replies of the ${role}`).toEqual(all.map((_, place) => place));
        }
        expect(end.usage.requests).toBe(usage.requests + Object.values(paidNow).flat().length);
      });

      test('a change that met a conflict can be applied later, and its result then no longer names the conflict', async () => {
        const { id, repo, result } = sessions.conflict.session;
        const folder = mkdirSync(repo, { recursive: true });
        onTestFinished(() => rmSync(folder ?? repo, { recursive: true }));
        // Hubo applies a change only to a repository that has the session's history, which its own store still holds.
        const store = ['--git-dir', join(service.home, 'workspaces', id, 'store')];
        const commits = git(repo, ...store, 'cat-file', '--batch-all-objects', '--batch-check').match(
          /^\w+(?= commit)/gm,
        );
        const root = git(repo, ...store, 'rev-list', '--max-parents=0', ...commits);
        git(initRepo(repo), 'fetch', '--quiet', store[1], root);
        git(repo, 'reset', '--quiet', '--hard', root);

        expect((await service.client.apply(id)).result).toMatchObject({
          applied: true,
          delivered: true,
          limitations: result.limitations.filter((limitation) => !limitation.includes('a.txt')),
        });
        expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe('two\n');
      });
    });
  });
});

function readJson(path: string) {
  return JSON.parse(gunzipSync(readFileSync(path)).toString());
}

/** A transcript's outcome, to which a later release may add words, and its exchange, which must stay as it is. */
function partsOf(transcript: string): [string, string] {
  const start = transcript.search(/^## \S+ EXCHANGE TRANSCRIPT$/m);
  expect(start).toBeGreaterThan(0);
  return [transcript.slice(0, start), transcript.slice(start)];
}

/** What the outcome must still say, line by line, since the transcript quotes or indents each line. */
function factsOf({ status, result, failure, escalation, findings }: Session): string[] {
  const open = findings.filter((finding) => finding.status === 'open');
  return [
    status,
    result?.branch,
    failure?.code,
    failure?.message,
    escalation?.question,
    ...(result?.limitations ?? []),
    ...open.flatMap(({ id, severity, claim }) => [id, severity, claim]),
  ].flatMap((fact) => fact?.split('\n') ?? []);
}
