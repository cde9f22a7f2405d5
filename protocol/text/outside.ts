// What the user is told about roles that agents from outside play.
import type { AgentBlock, NoticeEntry, OutsideLimitation } from '../ledger/outside.ts';

export function outsideLimitationText(limitation: OutsideLimitation): string {
  if (limitation.kind === 'one_agent_played_both') {
    return 'One agent played both sides, so the challenge was not independent.';
  }
  const { role, engine } = limitation;
  return `The ${role} was played from outside (engine "${engine}"). Hubo cannot vouch for its model or for what else it saw, and does not count its cost.`;
}

export function noticeText({ role, notice }: NoticeEntry): string {
  if (notice.kind === 'taken_over') return `A new agent took over the ${role}'s role, and the earlier key has ended.`;
  const { first, count } = notice.paths;
  const more = count > first.length ? ` and ${count - first.length} more` : '';
  return (
    `Your working tree changed during the ${role}'s turn: ${count ? first.join(', ') + more : 'files were removed'}. ` +
    "That is no part of Hubo's change, and nobody has reviewed it. If it was not you, the agent used tools of its own."
  );
}

export function agentBlockText(block: AgentBlock): string {
  const agent = `The ${block.role}'s agent (engine "${block.agent}")`;
  switch (block.kind) {
    case 'agent_absent':
      return `${agent} has made no call for ${block.minutes} minutes. Its next call resumes the session. If it is gone, try again with a new one, or amend \`engines\`.`;
    case 'agent_not_installed':
      return `${agent} cannot start: \`${block.program}\` is not on the service's PATH. Install it, or restart Hubo from a shell that has it, and try again. Or amend \`engines\`.`;
    case 'agent_not_logged_in':
      return `${agent} is not logged in. ${block.login ? `Run \`${block.login}\`` : 'Log in with its own program'} as the user who runs Hubo, and try again. It said:\n${block.said}`;
    case 'agent_stopped':
      return `${agent} has stopped ${block.count} times in this turn without a report. Try again, or amend \`engines\`. It last said:\n${block.said}`;
  }
}

/** A sentence to follow one about a missing key, or nothing. `command` is the command up to its options. */
export function agentsOnPathText(agents: string[], command: string): string {
  if (!agents.length) return '';
  return ` Or go on with no key, on the login of an agent that you have (${agents.join(', ')}): \`${command} ${agentOptions(agents)}\`.`;
}

/** Two vendors where there are two, since they have fewer blind spots in common. */
export function agentOptions([author, challenger = author]: string[]): string {
  return `--author ${author} --challenger ${challenger}`;
}
