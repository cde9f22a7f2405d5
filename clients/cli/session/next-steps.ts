// The commands that a user would type next.

import type { Escalation, Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { missingKeyOf } from '../../../protocol/ledger/waiting/escalations.ts';
import { agentOptions } from '../../../protocol/text/outside.ts';
import { isLocal } from '../service/connect.ts';
import { oneLine, paint } from '../terminal/style.ts';

type Step = [purpose: string, command: string];

/** The commands are never wrapped, so that they can be copied. */
export function printNextSteps(session: Session): void {
  const steps = nextSteps(session);
  const width = Math.max(...steps.map(([purpose]) => purpose.length)) + 2;
  const fits = steps.every(([, command]) => width + command.length < (process.stderr.columns || Infinity));
  for (const [purpose, command] of steps) {
    const lead = fits ? `${purpose}:`.padEnd(width) : `${purpose}:\n  `;
    console.error(`${lead}${paint(process.stderr, 'bold', command)}`);
  }
}

function nextSteps(session: Session): Step[] {
  const { id, status, escalation } = session;
  const cancel: Step = ['Cancel', `hubo cancel ${id}`];
  if (status === 'failed') return [];
  if (escalation) return [...decisions(session, escalation), cancel];
  if (status === 'running') return [['Watch', `hubo watch ${id}`], ['Steer', `hubo note ${id} "…"`], cancel];
  return [
    ...(MODES[session.mode].delivers ? afterChange(session) : afterReview(session)),
    ['Read it all', `hubo transcript ${id}`],
  ];
}

function decisions(session: Session, escalation: Escalation): Step[] {
  const decide = (rest = ''): string => `hubo decide ${session.id}${rest && ` ${rest}`} --watch`;
  switch (escalation.kind) {
    case 'question':
      return [['Answer', decide('"…"')]];
    case 'stalemate': {
      const each = (flag: string): string => escalation.findingIds.map((id) => `${flag} ${oneLine(id)}`).join(' ');
      const guide: Step = ['Guide both', decide('"…"')];
      if (!escalation.findingIds.length) return [guide];
      return [['Uphold', decide(each('--uphold'))], ['Dismiss', decide(each('--dismiss'))], guide];
    }
    case 'budget': {
      const flags = Object.entries(escalation.suggestedBudget).map(([name, limit]) => `--${name} ${limit}`);
      return [['Go on', decide(flags.join(' '))]];
    }
    case 'blocked': {
      const key = missingKeyOf(escalation);
      if (!key) return [['Try again', decide()]];
      const agents = (escalation.cause.kind === 'key_missing' && escalation.cause.agents) || [];
      const noKey: Step[] = agents.length ? [['Go on with no key', decide(agentOptions(agents))]] : [];
      if (!isLocal()) return [...noKey, [`Restart the service with ${key}, then`, decide()]];
      // The service has the environment of the command that started it.
      return [...noKey, ['Go on with a key', `hubo stop && ${key}=… ${decide()}`]];
    }
  }
}

function afterChange({ id, status, repo, result }: Session): Step[] {
  if (status === 'agreed' && !(result?.diffstat ?? result?.files)?.length) return [];
  const apply: Step[] = repo?.startsWith('/') && !result?.applied ? [['Apply it', `hubo apply ${id}`]] : [];
  const merge: Step[] = [
    ['Commit it', `hubo commit ${id}`],
    ['Open a pull request', `hubo pr ${id}`],
  ];
  return [
    ['See the change', `hubo diff ${id}`],
    ...apply,
    ...(status === 'agreed' ? merge : []),
    ['Follow up', `hubo run "…" --from ${id}`],
  ];
}

function afterReview({ id, repo, findings }: Session): Step[] {
  return repo && findings.some(({ status }) => status === 'open')
    ? [['Fix the findings', `hubo run --from ${id}`]]
    : [];
}
