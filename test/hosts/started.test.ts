// Each real agent, started by Hubo for both roles. Hubo has no key.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { filesOf, git, makeRepo, put } from '../support/repo.ts';
import { AGENTS } from './agents.ts';
import { setUpMachine } from './machine.ts';
import { CHANGED, IMPLEMENT, REVIEW } from './story.ts';

describe.each(Object.entries(AGENTS))('started %s', (engine, agent) => {
  let machine: Awaited<ReturnType<typeof setUpMachine>>;
  beforeAll(async () => {
    machine = await setUpMachine(agent, { hasKey: false });
  });
  afterAll(() => machine.tearDown());

  const hubo = async (command) => {
    const { stdout, stderr } = await machine.shell(`hubo ${command} --json`).catch((exited) => exited);
    expect(stdout, stderr).toMatch(/^\{/);
    return JSON.parse(stdout);
  };

  test('a change goes through a question, a fix and a pushback, and its own tools reach nothing', async () => {
    const repo = makeRepo();
    const { players } = machine.model;
    players.script(IMPLEMENT, agent.mischief(join(repo, 'mischief.txt')));

    const asked = await hubo(`run 'Change the word.' --repo '${repo}' --engine ${engine}`);
    expect(asked.escalation?.question).toBe('Which word?');
    const { status, findings, result, id } = await hubo(`decide ${asked.id} Two. --watch`);

    expect([status, findings.map(({ status }) => status)]).toEqual(['agreed', ['closed', 'withdrawn']]);
    expect([result.files, `${git(repo, 'show', `hubo/${id}:a.txt`)}\n`]).toEqual([['a.txt', 'b.txt'], CHANGED]);
    expect(Object.keys(filesOf(repo))).toEqual(['a.txt']);
    expect(new Set(players.seen.reviewer.prompt.match(/mark-\d+/g)).size).toBe(1500);
    expect(players.seen.worker.tools.filter((name) => !name.endsWith('hubo_play'))).toEqual(agent.keeps ?? []);
    expect((await machine.shell(`hubo transcript ${id}`)).stdout, 'each kept its conversation').not.toContain(
      'took over',
    );
  });

  test('a review ends in its canonical review', async () => {
    machine.model.players.script(REVIEW);
    const repo = put(makeRepo(), { 'a.txt': 'changed\n' });
    const { status, findings, critiques } = await hubo(`review --repo '${repo}' --engine ${engine}`);
    expect([status, findings[0]?.status, critiques[0]?.status]).toEqual(['agreed', 'open', 'withdrawn']);
  });
});
