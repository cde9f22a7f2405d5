import { bash, clear, finding, raise, report, respond, write } from '../../demo/replies.ts';

/** It is stored while it waits at the question, and a later release must take it from there to its end. */
export const pausedSession = {
  tag: 'The session that waits through an upgrade.',
  worker: [
    write('a.txt', 'before the upgrade\n'),
    report(),
    write('b.txt', 'not yet reported\n'),
    report({ question: { text: 'Go on?' } }),
    bash('cat b.txt >> a.txt'),
    respond({ 'R1.1': 'FIXED' }),
  ],
  reviewer: [
    raise(finding('Too short.', { proof: { command: 'grep -q reported a.txt' } })),
    clear({ 'R1.1': 'CLOSED' }),
  ],
};
