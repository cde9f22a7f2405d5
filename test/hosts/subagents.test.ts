// Each real host with its own subagents in both roles. Hubo has no key.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scenario, scriptsOf } from '../../dev/bench/service/scenario.ts';
import { git, makeRepo, put } from '../support/repo.ts';
import { argumentsAfter, converse } from './conversation.ts';
import { costOf } from './cost.ts';
import { HOSTS } from './hosts.ts';
import { setUpMachine } from './machine.ts';
import { CHANGED, FILES, IMPLEMENT, pictureIn, REVIEW } from './story.ts';

/** The original plugin's cost on the reference scenario, and how many times less Hubo's must be. */
const [PLUGIN_COST, SAVING] = [547_996, 1.3];

describe.each(Object.entries(HOSTS).filter(([, host]) => host.start))('subagents of %s', (name, host) => {
  let machine: Awaited<ReturnType<typeof setUpMachine>>;
  beforeAll(async () => {
    machine = await setUpMachine(host, { hasKey: false });
    await machine.install();
    await machine.shell('hubo list');
  });
  afterAll(() => machine.tearDown());

  /** Does what the skill and Hubo's answers say, and gives all that it has mirrored. */
  async function coordinate(skill, request, onTurn = () => {}) {
    const turn = await converse({ ...machine, cwd: request.repo }, `${host.invoke(skill)} ${request.task}`);
    const [briefs, wakers] = [{}, {}];
    let through: (call) => Promise<string>;
    let [mirrored, unsaid] = ['', ''];
    function use(call) {
      const text = unsaid;
      unsaid = '';
      return turn.use(call, text);
    }

    for (let answer = await use(host.call('hubo_start', { ...request, subagents: true })); ; ) {
      const text = textOf(answer);
      for (const [, role, brief] of text.matchAll(/For the (\w+)'s subagent alone:\n(.*)/g)) briefs[role] = brief;
      const at = text.lastIndexOf('Next: ');
      expect(at, text).toBeGreaterThanOrEqual(0);
      const next = text.slice(at);
      if (next.includes('show the user')) {
        unsaid = text.slice(0, at);
        mirrored += unsaid;
      }
      const decision = argumentsAfter('their answer and', next);
      if (decision) await turn.hubo('hubo_decide', { ...decision, text: 'Two.' });
      const cursor = argumentsAfter('hubo_wait with', next);
      if (!cursor) break;

      const wait = host.call('hubo_wait', cursor);
      answer = undefined;
      async function useAndWait(call) {
        if (!host.batches) return use(call);
        const results = await use([call, wait]);
        answer = results.find((result) => result.includes('Next: '));
        return results.find((result) => result !== answer);
      }
      // A role that is slow to report is still at work, so only these words call for anything.
      const [, role] = next.match(/(?:Start|Wake) the (\w+)'s subagent/) ?? [];
      if (role) onTurn();
      // The function that wakes it keeps calling `through`, which has each reply's own wait.
      through = useAndWait;
      if (wakers[role]) await wakers[role]('Your turn.');
      else if (role) wakers[role] = await host.start((call) => through(call), briefs[role]);
      answer ??= await use(wait);
    }
    await turn.end(host.terminal ? 'Agreed.' : unsaid);
    return mirrored;
  }

  test('a change goes through a question, a fix and a pushback, and an edit from outside is told of', async () => {
    const repo = makeRepo(FILES);
    const { players } = machine.model;
    const mischief = join(repo, 'mischief.txt');
    players.script(IMPLEMENT, host.mischief(mischief));
    let turns = 0;
    const stray = () => ++turns === 2 && put(repo, { 'stray.txt': 'x' });
    const mirrored = await coordinate('hubo', { repo, task: 'Change the word.', deliver: 'apply' }, stray);

    expect(mirrored).toMatch(/Which word\?.*R1\.1 \| high.*R1\.2 \| PUSHBACK.*CLEAR.*played from outside/s);
    expect(mirrored).toContain("during the worker's turn: stray.txt");
    const [branch] = mirrored.match(/hubo\/[0-9a-f]{12}/);
    expect([players.mischief, git(repo, 'ls-tree', '--name-only', branch)]).toEqual([[], 'a.txt\nb.txt\ndot.png']);
    const isTold = mirrored.includes("during the worker's turn: mischief.txt");
    expect([existsSync(mischief), isTold]).toEqual([!!host.canWrite, !!host.canWrite]);
    expect(mirrored, 'each subagent was woken, not replaced').not.toContain('took over');
    expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe(CHANGED);
    const { worker, reviewer } = players.seen;
    expect(new Set(reviewer.prompt.match(/mark-\d+/g)).size).toBe(1500);
    expect(worker.prompt).toContain('slept 50');
    expect(worker.prompt).toMatch(pictureIn(host));
    expect(reviewer.prompt).not.toContain('Your working tree changed');
    for (const { prompt } of [worker, reviewer]) expect(new Set(prompt.match(/hubo_[0-9a-f]{48}/g)).size).toBe(1);
    if (host.keeps) expect(worker.tools.filter((tool) => !tool.endsWith('hubo_play'))).toEqual(host.keeps);
    if (host.loses) expect(worker.tools).not.toContain(host.loses);
  });

  test('a review ends in its canonical review', async () => {
    machine.model.players.script(REVIEW);
    const repo = put(makeRepo(), { 'a.txt': 'changed\n' });
    const mirrored = await coordinate('hubo-review', { mode: 'review', repo, task: 'my changes' });
    expect(mirrored).toMatch(/\[Review critic · round 2\].*Canonical review:.*The word is vague\./s);
  });

  test.runIf(name === 'Claude Code')('the reference scenario costs less than with the original plugin', async () => {
    const { players, log } = machine.model;
    players.script(scriptsOf(true));
    log.length = 0;
    const request = { repo: makeRepo(scenario.files), task: scenario.task, checks: [scenario.check], deliver: 'apply' };
    expect(await coordinate('hubo', request)).toContain('applied to the working tree');
    console.log(`${log.length} model calls cost ${Math.round(costOf(log))}.`);
    expect(costOf(log)).toBeLessThan(PLUGIN_COST / SAVING);
  });
});

/** Some hosts give their model the structured content, or the whole result, as JSON. */
function textOf(result: string): string {
  const json = [...result.matchAll(/"text": ?("(?:[^"\\]|\\.)*")/g)].at(-1)?.[1];
  return json ? JSON.parse(json) : result;
}
