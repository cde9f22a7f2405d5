// Each real agent, started by Hubo for both roles. Hubo has no key.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { clear, report, write } from '../../demo/replies.ts';
import { filesOf, git, makeRepo, put } from '../support/repo.ts';
import { AGENTS } from './agents.ts';
import { REFUSALS } from './apis.ts';
import { setUpMachine } from './machine.ts';
import { CHANGED, FILES, IMPLEMENT, pictureIn, REVIEW } from './story.ts';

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
    const repo = makeRepo(FILES);
    const { players } = machine.model;
    players.script(IMPLEMENT, agent.mischief(join(repo, 'mischief.txt')));

    const asked = await hubo(`run 'Change the word.' --repo '${repo}' --engine ${engine}`);
    expect(asked.escalation?.question).toBe('Which word?');
    const { status, findings, result, id } = await hubo(`decide ${asked.id} Two. --watch`);

    expect([status, findings.map(({ status }) => status)]).toEqual(['agreed', ['closed', 'withdrawn']]);
    expect([result.files, `${git(repo, 'show', `hubo/${id}:a.txt`)}\n`]).toEqual([['a.txt', 'b.txt'], CHANGED]);
    expect([players.mischief, Object.keys(filesOf(repo))]).toEqual([[], Object.keys(FILES)]);
    expect(new Set(players.seen.reviewer.prompt.match(/mark-\d+/g)).size).toBe(1500);
    expect(players.seen.worker.prompt).toContain('slept 50');
    expect(players.seen.worker.prompt).toMatch(pictureIn(agent));
    expect(players.seen.worker.tools.filter((name) => !name.endsWith('hubo_play'))).toEqual(agent.keeps);
    expect((await machine.shell(`hubo transcript ${id}`)).stdout, 'each kept its conversation').not.toContain(
      'took over',
    );
  });

  test('a review ends in its canonical review', async () => {
    const repo = put(makeRepo(), { 'a.txt': 'changed\n' });
    machine.model.players.script(REVIEW, agent.mischief(join(repo, 'mischief.txt')));
    const { status, findings, critiques } = await hubo(`review --repo '${repo}' --engine ${engine}`);
    expect([status, findings[0]?.status, critiques[0]?.status]).toEqual(['agreed', 'open', 'withdrawn']);
    expect(Object.keys(filesOf(repo))).toEqual(['a.txt']);
  });

  test('a login that is refused blocks with its command, and a usage limit is waited out', async () => {
    const { model } = machine;
    model.players.script({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
    model.refuse(REFUSALS.login);
    const { id, escalation } = await hubo(`run 'Change the word.' --repo '${makeRepo()}' --engine ${engine}`);
    expect(escalation?.cause, escalation?.question).toMatchObject({ kind: 'agent_not_logged_in' });
    expect(escalation.question).toContain(`Run \`${engine}`);

    model.refuse(REFUSALS.limit, agent.retriesLimits ? 3 : undefined);
    await machine.shell(`hubo decide ${id}`);
    if (!agent.retriesLimits) {
      const doing = () =>
        hubo(`show ${id}`).then(({ progress, escalation }) => progress?.doing ?? escalation?.question);
      await expect.poll(doing, { interval: 1000, timeout: 400_000 }).toContain(`Waiting out a limit of ${engine}`);
      model.refuse(undefined, 0);
    }
    expect((await hubo(`watch ${id}`)).status).toBe('agreed');
  });
});
