// Sessions generated from a seed. Every edit and command in them leaves a mark each time that it runs, so one that is
// lost or repeated shows in the tree or in the transcript.

import type { ScriptedReply } from '../../demo/replies.ts';
import {
  bash,
  call,
  clear,
  critique,
  edit,
  finding,
  object,
  raise,
  read,
  report,
  respond,
  say,
  together,
  write,
} from '../../demo/replies.ts';
import type { Mode } from '../../protocol/api/request.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import { type Random, seeded } from './random.ts';

/** A delay, so that a kill can happen during the command. */
const NAP = 'sleep 0.1';
export const FILES = { 'a.txt': 'one\nend\n', 'gone.txt': 'gone\n', 'AGENTS.md': 'Keep it short.\n' };

export interface Story {
  name: string;
  request: { mode?: Mode; checks?: string[]; deliver?: 'branch' | 'apply' };
  /** The sides that agents from outside play. Their calls to `delegate` are refused. */
  outside: Side[];
  roles: Record<string, ScriptedReply[]>;
  delegates: Record<string, ScriptedReply[]>;
}

const append = (line: string): ScriptedReply => edit('a.txt', 'end\n', `${line}\nend\n`);
const command = (line: string): ScriptedReply => bash(`echo ${line} >> log.txt; ${NAP}; echo ${line} done >> log.txt`);
const delegate = (task: string): ScriptedReply => call('delegate', { task });
const question = report({ question: { text: 'Which way?' } });

export function storyOf(name: string, isReview: boolean, outside: Side[]): Story {
  const story: Story = { name, outside, request: {}, roles: {}, delegates: {} };
  (isReview ? review : implement)(story, seeded(name));
  return story;
}

function implement(story: Story, random: Random): void {
  const work = (round: number): ScriptedReply[] => [
    append(`round ${round}`),
    ...Array.from({ length: random.between(1, 3) }, (_, at) => {
      const mark = `${round}.${at}`;
      return random.pick([
        () => command(mark),
        () => together(append(mark), write(`new/${mark}.txt`, mark), command(mark)),
        () => together(read('a.txt'), call('grep', { pattern: 'end' })),
        () => delegateTask(story, `Errand ${mark}.`, [append(`delegateTask ${mark}`), command(mark)]),
      ])();
    }),
  ];
  const worker = [bash('rm gone.txt'), ...work(0), ...(random.oneIn(2) ? [question] : []), report()];
  // The first round's check fails, and the second's passes.
  worker.push(append('mended'), ...work(1), respond({ H1: 'FIXED' }));
  const proof = { command: `${NAP}; grep -q "round 2" a.txt` };
  const reviewer = [...look(story, random, 'first'), raise(finding('Proven.', { proof }), finding('Disputed.'))];
  worker.push(...work(2), respond({ 'R2.1': 'FIXED', 'R2.2': 'PUSHBACK' }));
  if (random.oneIn(2)) {
    reviewer.push(object({ 'R2.1': 'CLOSED', 'R2.2': 'OPEN' }), object({ 'R2.2': 'OPEN' }), clear());
    worker.push(respond({ 'R2.2': 'PUSHBACK' }));
  } else reviewer.push(...look(story, random, 'last'), clear({ 'R2.1': 'CLOSED', 'R2.2': 'WITHDRAWN' }));

  const checks = [`test ! -e built && ${NAP} && cp a.txt built`, 'grep -c mended built'];
  story.request = { checks, deliver: random.pick(['branch', 'apply']) };
  story.roles = { worker, reviewer };
}

function review(story: Story, random: Random): void {
  story.request = { mode: 'review' };
  story.roles.reviewer = [
    ...look(story, random, 'main'),
    report({ findings: [finding('False.'), finding('Proven.', { proof: { command: `${NAP}; false` } })] }),
    ...(random.oneIn(2) ? [question] : []),
    respond({ 'C1.1': 'WITHDRAWN', 'C1.2': 'ACCEPTED' }, { withdrawn: ['F1'], findings: [finding('Missed.')] }),
  ];
  const critiques = [critique('F1', 'It cannot happen.'), critique('omission', 'There is more.')];
  const verdict = clear({ 'C1.1': 'CLOSED', 'C1.2': 'CLOSED' });
  story.roles.critic = [...look(story, random, 'critic'), object({}, { critiques }), verdict];
}

/** A read-only role's commands fail if its scratch copy is not as it left it. */
function look(story: Story, random: Random, name: string): ScriptedReply[] {
  const specialists = ['one', 'two'].map((part) =>
    delegateTask(story, `Look ${name} ${part}.`, [read('a.txt'), bash(NAP)]),
  );
  return [
    bash(`test ! -e scratch && echo x >> scratch && ${NAP}`),
    ...(random.oneIn(2) ? [together(...specialists)] : []),
    bash('test "$(cat scratch)" = x'),
  ];
}

function delegateTask(story: Story, task: string, steps: ScriptedReply[]): ScriptedReply {
  story.delegates[task] = [...steps, say('It is done.')];
  return delegate(task);
}
