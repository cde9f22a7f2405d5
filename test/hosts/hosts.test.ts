import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { clear, report, write } from '../../demo/replies.ts';
import { makeRepo, put } from '../support/repo.ts';
import { argumentsAfter, converse } from './conversation.ts';
import { HOSTS } from './hosts.ts';
import { setUpMachine } from './machine.ts';

// About 70 KB, which is more than any of these hosts lets through at once.
const MARKS = Array.from({ length: 1500 }, (_, index) => `mark-${index}`);
const LONG_SUMMARY = MARKS.map((mark) => `${mark} a "quoted" C:\\path, 左右互搏 {x[0]}`).join('\n');

describe.each(Object.entries(HOSTS))('%s', (_, keyless) => {
  const host = { ...keyless, ...keyless.withKey };
  let machine: Awaited<ReturnType<typeof setUpMachine>>;
  beforeAll(async () => {
    machine = await setUpMachine(host);
    await machine.install();
  });
  afterAll(() => machine.tearDown());

  const invoke = (skill, words, cwd) => converse({ ...machine, cwd }, `${host.invoke(skill)} ${words}`);

  test('a change outlives the host, and goes through a question to agreement with its reports whole', async () => {
    const repo = makeRepo();
    const { tag } = machine.roles.script({
      worker: [
        report({ question: { text: 'Which word?' } }),
        write('a.txt', 'two\n'),
        report({ summary: LONG_SUMMARY }),
      ],
      reviewer: [clear()],
    });

    const first = await invoke('hubo', 'replace the word', repo);
    expect(first.prompt).toContain("Hubo's own agents do this task.");
    expect(first.prompt).toContain('replace the word');
    expect(first.prompt, 'a skill that was not invoked is hidden').not.toContain("Has Hubo's reviewer");
    const started = argumentsAfter(
      'hubo_wait with',
      await first.hubo('hubo_start', { repo, task: tag, deliver: 'apply' }),
    );
    let asked = await first.follow(started);
    if (host.passesNoKey) {
      const remedy = asked.match(/`(hubo stop && ANTHROPIC_API_KEY=… hubo decide \w+)`/)[1];
      await machine.shell(remedy.replace('…', machine.roles.key));
      asked = await first.follow(started);
    }
    expect(asked).toContain('Which word?');
    expect(await first.end('Asked.')).toContain('Asked.');
    expect((await machine.shell('hubo list')).stderr, 'the service is still running').not.toContain('Starting');

    const second = await invoke('hubo', 'resume, and the word is two', repo);
    expect(await second.hubo('hubo_list', {})).toContain(`${started.id} | waiting`);
    const askedAgain = await second.follow({ id: started.id });
    await second.hubo('hubo_decide', { ...argumentsAfter('their answer and', askedAgain), text: 'Two.' });
    const rest = await second.follow(argumentsAfter('and then call hubo_wait with', askedAgain));
    await second.end('Agreed.');

    expect(rest.match(/mark-\d+/g)).toEqual(MARKS);
    expect(rest).toMatch(/\[User · decision\].*\[Work agent · round 0\].*\[Review agent · round 1\].*Outcome: agreed/s);
    expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe('two\n');
  });

  test('a review ends in its canonical review', async () => {
    const repo = put(makeRepo(), { 'a.txt': 'changed\n' });
    const finding = { severity: 'low', claim: 'The word is vague.', evidence: 'Line 1.', requiredOutcome: 'Be exact.' };
    const { tag } = machine.roles.script({ reviewer: [report({ findings: [finding] })], critic: [clear()] });
    await machine.shell('hubo list');

    const turn = await invoke('hubo-review', 'my changes', repo);
    expect(turn.prompt).toContain("Hubo's own agents do this review.");
    expect(turn.prompt, 'a skill that was not invoked is hidden').not.toContain("Has Hubo's worker");
    const started = await turn.hubo('hubo_start', { mode: 'review', repo, task: tag });
    const answers = await turn.follow(argumentsAfter('hubo_wait with', started));
    await turn.end('Reviewed.');

    expect(answers).toMatch(/\[Review critic · round 1\].*Canonical review:.*F1 \| low \| - \| The word is vague\./s);
  });
});
