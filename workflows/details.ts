// The session's details in the Temporal Web UI, as Markdown. Foreign text stands in code spans, where it stays text.

import { setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { Escalation } from '../protocol/api/session.ts';
import { nextStep, type Outline } from '../protocol/ledger/outline.ts';
import { statusOf } from '../protocol/ledger/phases.ts';
import { quoted } from '../protocol/text/formats/temporal.ts';
import { DECISION_SIGNAL, SEARCH_ATTRIBUTES } from '../protocol/workflow.ts';

export function show(outline: Outline, lastIgnored: string | null): void {
  setCurrentDetails(detailsOf(outline, lastIgnored));
  const [key, value] = [SEARCH_ATTRIBUTES.state, statusOf(outline)];
  const listed = workflowInfo().typedSearchAttributes.get(key);
  // A workflow that began without the attribute never sets it: its namespace may lack it, and its history must replay.
  if (listed && listed !== value) upsertSearchAttributes([{ key, value }]);
}

function detailsOf(outline: Outline, lastIgnored: string | null): string {
  const { escalation, open, openCount } = outline;
  const parts = [`**${headline(outline)}**`];
  if (lastIgnored) parts.push('The last signal was ignored:', quoted(lastIgnored));
  if (escalation) {
    const options = escalation.options.map((option) => `- ${option}`);
    parts.push(quoted([escalation.question, ...options].join('\n')), ...howToAnswer(escalation));
  }
  if (open.length) {
    parts.push(`Still open (${openCount}):`, quoted(open.map(({ id, claim }) => `${id}: ${claim}`).join('\n')));
  }
  return parts.join('\n\n');
}

function headline(outline: Outline): string {
  const { escalation, round, phase } = outline;
  if (escalation) return `Round ${round} waits for your decision (${escalation.id}, ${escalation.kind})`;
  const step = nextStep(outline);
  if (step.kind === 'queue') return `Round ${round} is in the queue`;
  if (step.kind === 'turn') return `${step.name} is at work`;
  return `Round ${round}: ${step.kind === 'end' ? statusOf(outline) : phase}`;
}

function howToAnswer({ kind, suggestedBudget, findingIds: [id] }: NonNullable<Outline['escalation']>): string[] {
  const words = 'Your answer in words, between double quotes';
  const examples: Record<Escalation['kind'], unknown[]> = {
    question: [words],
    stalemate: [...(id ? ['uphold', 'dismiss'].map((ruling) => ({ rulings: [{ id, ruling }] })) : []), words],
    budget: [{ budget: suggestedBudget }],
    blocked: [{}],
  };
  const choice = examples[kind].length > 1 ? 'one line of these' : 'this';
  return [
    `To answer, choose **More Actions**, then **Send a Signal**. Pick the signal \`${DECISION_SIGNAL}\`, and as its **Data** give ${choice}:`,
    quoted(examples[kind].map((example) => JSON.stringify(example)).join('\n')),
  ];
}
