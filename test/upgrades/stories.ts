// The sessions in a recorded home. A later release goes on with the unfinished ones from the same scripts, and finds
// its place in a script by counting replies. So add new stories, and leave the recorded replies of old ones as they are.
import {
  bash,
  call,
  clear,
  critique,
  finding,
  object,
  raise,
  read,
  report,
  respond,
  say,
  write,
} from '../../demo/replies.ts';
import type { ScriptOptions } from '../../demo/scripted-model.ts';
import type { Decision, SessionRequest } from '../../protocol/api/request.ts';

type Answer = Omit<Decision, 'escalationId'>;

export interface Story {
  script: ScriptOptions;
  request?: SessionRequest;
  /** Committed beside a.txt, which holds "one". */
  files?: Record<string, string>;
  uncommitted?: Record<string, string>;
  /** The name of an earlier story that this one follows up. */
  follows?: string;
  /** The answers to its escalations while it is recorded, in order. A note is sent before its decision. */
  decisions?: (Answer & { note?: string; byNamedToken?: boolean })[];
  /** Its status in the recording or, if it waits, the kind of its escalation. */
  recordedAs: 'agreed' | 'cancelled' | 'failed' | 'running' | 'question' | 'stalemate' | 'budget' | 'blocked';
  /** For an unfinished session: the decision that it needs, and a piece of the diff that it must end with. */
  afterUpgrade?: { decision?: Answer; diff: string };
}

/** A session is cancelled, or the service is killed, while this runs. */
export const LONG_COMMAND = 'sleep 600';

export const tagOf = (name: string): string => `[story ${name}]`;

const change = write('a.txt', 'two\n');
const costlyChange = { ...change, usage: { output_tokens: 1_000_000 } };
const delegate = (task: string) => call('delegate', { task });
const proofWithFiles = {
  command: 'sh proofs/more.sh',
  files: [{ path: 'proofs/more.sh', content: 'cat a.txt\ngrep -q more a.txt\n' }],
};

const everySection: Story = {
  recordedAs: 'agreed',
  files: { 'sum.test.js': "test('adds', () => {});\n" },
  request: { criteria: ['It is right.'], checks: ['grep right a.txt', 'test -e never.txt'], budget: { usd: 5 } },
  script: {
    delegate: [bash('rm sum.test.js'), say('It is removed.')],
    worker: [
      read('a.txt'),
      delegate('Remove the old test.'),
      costlyChange,
      bash("printf 'a\\0b' > logo.bin; echo generated > generated.txt; exit 3"),
      report({ summary: 'A first try.\n\nIt has <b>two</b> paragraphs.', checks: ['test -s a.txt'] }),
      write('a.txt', 'right\n'),
      respond({ H1: 'FIXED' }),
      write('a.txt', 'right\nmore\n'),
      respond({ 'R2.1': 'FIXED', 'R2.2': 'PUSHBACK', 'R2.3': 'PUSHBACK', 'R2.4': 'PUSHBACK' }),
      respond({ 'R2.2': 'NEEDS_USER' }, { question: { text: 'Is a last line wanted?' } }),
      respond({ 'R2.2': 'PUSHBACK', 'R2.4': 'PUSHBACK' }),
      // This makes the proof of R2.1, which is closed, fail again.
      write('a.txt', 'right\nlast\n'),
      respond({ 'R2.2': 'FIXED' }, { limitations: ['It was not tried on Windows.'] }),
    ],
    reviewer: [
      bash('cat a.txt'),
      report({
        question: { text: 'Which style?\n\nBoth are in use.', options: ['Short', 'Long | with a bar'] },
        findings: [finding('It may be too short.'), finding('It may be too plain.', { location: null })],
      }),
      object(
        { H2: 'WITHDRAWN' },
        {
          findings: [
            finding('It lacks | more.\nA second line.', { severity: 'critical', proof: proofWithFiles }),
            finding('It has no last line.', { severity: 'medium', location: null }),
            finding('It never works.', { proof: { command: 'false' } }),
            finding('The name is poor.', { severity: 'low', location: { path: 'generated.txt', line: 1 } }),
          ],
        },
      ),
      report({
        verdict: 'FINDINGS',
        rulings: [
          { id: 'R2.1', status: 'CLOSED', evidence: 'The proof passes.' },
          { id: 'R2.2', status: 'OPEN', evidence: 'It is still missing.' },
          { id: 'R2.3', status: 'CLOSED', evidence: 'My proof was wrong.', proof: null },
          { id: 'R2.4', status: 'OPEN', evidence: 'It is still poor.' },
        ],
      }),
      object({ 'R2.2': 'OPEN', 'R2.4': 'OPEN' }),
      clear(
        { 'R2.2': 'CLOSED' },
        { skipped: [{ path: 'generated.txt', reason: 'It is generated.' }], limitations: ['I ran no benchmark.'] },
      ),
    ],
  },
  decisions: [
    { budget: { usd: 100, minutes: null }, amend: { checks: ['grep right a.txt'], checkTimeoutSeconds: 60 } },
    { note: 'Keep it in English.', text: 'Short.', byNamedToken: true },
    { note: 'There is no hurry.', text: 'Settle that with the reviewer.' },
    {
      text: 'Add the line, and keep the name.',
      rulings: [
        { id: 'R2.2', ruling: 'uphold' },
        { id: 'R2.4', ruling: 'dismiss' },
      ],
    },
  ],
};

const waivers: Story = {
  recordedAs: 'agreed',
  files: { 'spec/a.md': 'a\n' },
  request: { checks: ['false'], protect: ['spec/'] },
  script: {
    worker: [
      write('spec/a.md', 'b\n'),
      report({ checks: ['test -e never.txt'] }),
      respond({ H1: 'PUSHBACK', H2: 'PUSHBACK', H3: 'PUSHBACK' }, { checks: [] }),
    ],
    reviewer: [clear({ H2: 'WITHDRAWN' })],
  },
  decisions: [{ rulings: ['H1', 'H3'].map((id) => ({ id, ruling: 'dismiss' })) }],
};

const review: Story = {
  recordedAs: 'agreed',
  uncommitted: { 'a.txt': 'changed\n' },
  request: { mode: 'review' },
  script: {
    reviewer: [
      report({
        findings: [
          finding('A false alarm.'),
          finding('It is overstated.', { severity: 'critical' }),
          finding('The word is lost.', { proof: { command: 'grep one a.txt' } }),
        ],
      }),
      respond(
        { 'C1.1': 'WITHDRAWN', 'C1.2': 'REVISED', 'C1.3': 'ACCEPTED', 'C1.4': 'DEFENDED' },
        {
          withdrawn: ['F1'],
          findings: [
            finding('It is a small matter.', { id: 'F2', severity: 'low', proof: proofWithFiles }),
            finding('There is no test.', { location: null }),
          ],
          limitations: ['I read only the diff.'],
        },
      ),
    ],
    critic: [
      report({ question: { text: 'Do tests count?' }, critiques: [critique('omission', 'Tests may be missing.')] }),
      object(
        {},
        {
          critiques: [
            critique('F1', 'It cannot happen.'),
            critique('F2', 'It is not critical.'),
            critique('omission', 'Tests are missing.'),
            critique('F3', 'The word is not needed.'),
          ],
        },
      ),
      clear({ 'C1.1': 'CLOSED', 'C1.2': 'CLOSED', 'C1.3': 'CLOSED', 'C1.4': 'WITHDRAWN' }),
    ],
  },
  decisions: [{ text: 'They do.' }],
};

const ended: Record<string, Story> = {
  'every-section': everySection,
  waivers,
  review,
  'follow-up': {
    recordedAs: 'agreed',
    follows: 'review',
    script: { worker: [write('a.txt', 'one\nmore\n'), report()], reviewer: [clear()] },
  },
  // The user edits a.txt while this session waits at its question.
  conflict: {
    recordedAs: 'agreed',
    request: { deliver: 'apply' },
    script: { worker: [change, report({ question: { text: 'Go on?' } }), report()], reviewer: [clear()] },
    decisions: [{ text: 'Yes.' }],
  },
  cancelled: { recordedAs: 'cancelled', script: { worker: [change, bash(LONG_COMMAND)] } },
  failed: { recordedAs: 'failed', request: { ref: 'no-such-branch' }, script: {} },
};

// These deliver nothing, because their repositories are not recorded.
const unfinished: Record<string, Story> = {
  question: {
    recordedAs: 'question',
    request: { deliver: 'none', checks: ['test -s a.txt'] },
    script: {
      worker: [
        write('a.txt', 'before the upgrade\n'),
        report(),
        write('b.txt', 'not yet reported\n'),
        report({ question: { text: 'Go on?\n\nIt is half done.', options: ['Yes', 'No'] } }),
        bash('cat b.txt >> a.txt'),
        respond({ 'R1.1': 'FIXED' }),
      ],
      reviewer: [
        raise(finding('Too short.', { proof: { command: 'grep -q reported a.txt' } })),
        clear({ 'R1.1': 'CLOSED' }),
      ],
    },
    afterUpgrade: { decision: { text: 'Yes.' }, diff: '+before the upgrade\n+not yet reported\n' },
  },
  stalemate: {
    recordedAs: 'stalemate',
    request: { deliver: 'none' },
    script: {
      worker: [change, report(), respond({ 'R1.1': 'PUSHBACK' }), respond({ 'R1.1': 'PUSHBACK' })],
      reviewer: [raise(finding('Too short.')), object({ 'R1.1': 'OPEN' }), object({ 'R1.1': 'OPEN' }), clear()],
    },
    afterUpgrade: { decision: { rulings: [{ id: 'R1.1', ruling: 'dismiss' }] }, diff: '-one\n+two\n' },
  },
  budget: {
    recordedAs: 'budget',
    request: { deliver: 'none', budget: { usd: 1 } },
    script: { worker: [costlyChange, report()], reviewer: [clear()] },
    afterUpgrade: { decision: { budget: { usd: 100 } }, diff: '-one\n+two\n' },
  },
  blocked: {
    recordedAs: 'blocked',
    request: { deliver: 'none' },
    script: { worker: [change, report()], reviewer: [...Array(5).fill(say('It looks fine.')), clear()] },
    afterUpgrade: { decision: { text: 'Use the tool.' }, diff: '-one\n+two\n' },
  },
  // The command that the kill interrupts is undone, so "half" must not be in the diff.
  'worker-in-command': {
    recordedAs: 'running',
    request: { deliver: 'none' },
    script: {
      worker: [change, bash(`echo half >> a.txt; ${LONG_COMMAND}`), bash('echo three >> a.txt'), report()],
      reviewer: [clear()],
    },
    afterUpgrade: { diff: '-one\n+two\n+three\n' },
  },
  'reviewer-with-delegate': {
    recordedAs: 'running',
    request: { deliver: 'none' },
    script: {
      worker: [change, report()],
      // Its first report is refused, because there is no R9.9.
      reviewer: [clear({ 'R9.9': 'CLOSED' }), delegate('Look closer.'), clear()],
      delegate: [read('a.txt'), bash(LONG_COMMAND), say('It is sound.')],
    },
    afterUpgrade: { diff: '-one\n+two\n' },
  },
};

export const stories: Record<string, Story> = { ...ended, ...unfinished };
