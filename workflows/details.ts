// The session's details in the Temporal Web UI, as Markdown. Foreign text stands in code blocks, where it stays text.
import { nextStep, type Outline, statusOf } from '../protocol/outline.ts';
import type { Escalation } from '../protocol/session.ts';
import { DECISION_SIGNAL } from '../protocol/workflow.ts';

export function detailsOf(outline: Outline, lastIgnored: string | null): string {
  const { escalation, open, openCount } = outline;
  const parts = [`**${headline(outline)}**`];
  if (lastIgnored) parts.push('The last signal was ignored:', block(lastIgnored));
  if (escalation) {
    const options = escalation.options.map((option) => `- ${option}`);
    parts.push(block([escalation.question, ...options].join('\n')), ...howToAnswer(escalation));
  }
  if (open.length) {
    parts.push(`Open (${openCount}):`, block(open.map(({ id, claim }) => `${id}: ${claim}`).join('\n')));
  }
  return parts.join('\n\n');
}

function headline(outline: Outline): string {
  const { escalation, round, phase } = outline;
  if (escalation) return `Round ${round} waits for your decision (${escalation.id}, ${escalation.kind})`;
  const step = nextStep(outline);
  if (step.kind === 'turn') return `${step.name} is at work`;
  return `Round ${round}: ${step.kind === 'end' ? statusOf(outline) : phase}`;
}

function howToAnswer({ kind, findingIds: [id] }: Escalation): string[] {
  const words = 'Your answer, in double quotes';
  const examples: Record<Escalation['kind'], unknown[]> = {
    question: [words],
    stalemate: [...(id ? ['uphold', 'dismiss'].map((ruling) => ({ rulings: [{ id, ruling }] })) : []), words],
    budget: [{ budget: { usd: 50, minutes: 480 } }],
    blocked: [{}],
  };
  const choice = examples[kind].length > 1 ? 'one line of these' : 'this';
  return [
    `To answer, choose **More Actions**, then **Send a Signal**. Give the name \`${DECISION_SIGNAL}\`, and as data ${choice}:`,
    block(examples[kind].map((example) => JSON.stringify(example)).join('\n')),
  ];
}

function block(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/^/gm, '    ');
}
