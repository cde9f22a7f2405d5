// Why a session is blocked, and what the user can do about it.

import type { Block, EngineBlock } from '../ledger/waiting/blocks.ts';
import { engineBlockText } from './engine-blocks.ts';
import { agentBlockText } from './outside.ts';
import { workspaceBlockText } from './repository/blocks.ts';
import { serviceFailureText } from './repository/services.ts';

export function blockText(block: Block): string {
  if (isAboutEngine(block)) return engineBlockText(block);
  if ('agent' in block) return agentBlockText(block);
  switch (block.kind) {
    case 'reports_refused':
      return (
        `The ${block.role} has given ${block.count} refused or unfinished reports in this turn. It was last told:\n${block.lastTold}\n\n` +
        'Try again, with a hint in `text` if you have one, or amend `engines`.'
      );
    case 'role_stuck':
      return `The ${block.role} is stuck: its last ${block.steps} steps repeated the same calls with the same results. Try again, with a hint in \`text\` if you have one, or amend \`engines\`.`;
    case 'context_too_small':
      return (
        `The task, the instructions and the open findings alone do not fit the context of the ${block.role}'s model. ` +
        'Amend `engines` to one with a larger context.'
      );
    case 'setup_failed':
      return `The set-up command \`${block.command}\` failed (${block.ending}):\n${block.output}\n\nMend the cause and try again, or amend \`setup\`.`;
    case 'service_failed':
      return `${serviceFailureText(block)}\n\nMend the cause and try again, or amend \`services\`, \`env\` or \`setup\`.`;
    case 'repeated_fault':
      return `A step failed ${block.count} times: ${block.message}\n\nMend the cause and try again. The session goes on from its last stored step.`;
    default:
      return workspaceBlockText(block);
  }
}

function isAboutEngine(block: Block): block is EngineBlock {
  return 'engine' in block;
}
