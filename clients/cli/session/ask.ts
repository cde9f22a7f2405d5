// Puts an escalation to the person at the terminal.

import type { Budget, Decision } from '../../../protocol/api/request.ts';
import type { Escalation } from '../../../protocol/api/session.ts';
import { missingKeyOf } from '../../../protocol/ledger/waiting/escalations.ts';
import { asPlainText, quote } from '../../../protocol/text/formats/transcript.ts';
import { print } from '../terminal/layout.ts';
import { discardTypeAhead, type Prompter, prompter } from '../terminal/prompt.ts';
import type { Answer } from './follow.ts';

const CANCEL = 'Cancel the session, and keep its diff';

export async function askUser(escalation: Escalation, signal: AbortSignal): Promise<Answer> {
  // The key must reach the service's environment, which no answer can do.
  if (missingKeyOf(escalation)) return 'leave';
  await discardTypeAhead();
  printQuestion(escalation);
  const prompt = prompter(signal);
  switch (escalation.kind) {
    case 'question':
      return askQuestion(prompt, escalation.options);
    case 'stalemate':
      return askRulings(prompt, escalation.findingIds);
    case 'budget':
      return askBudget(prompt, escalation);
    case 'blocked':
      return askRetry(prompt);
  }
}

export function printQuestion({ kind, question }: Escalation): void {
  print(process.stderr, `Waiting for a decision (${kind}):\n${quote(question, asPlainText)}\n`);
}

async function askQuestion(prompt: Prompter, options: string[]): Promise<Answer> {
  if (!options.length) return { text: await askText(prompt, 'Your answer') };
  // Whole, since the chosen option becomes the user's answer word for word.
  const shown = options.map((option) => asPlainText(option).replace(/\s+/g, ' '));
  const choice = await prompt.choose(shown, 'your own answer');
  return { text: typeof choice === 'number' ? options[choice] : choice };
}

async function askRulings(prompt: Prompter, ids: string[]): Promise<Answer> {
  const rulings: NonNullable<Decision['rulings']> = [];
  for (const id of ids) {
    const name = asPlainText(id);
    const choice = await prompt.choose([`Uphold ${name}: it must be put right`, `Dismiss ${name}`, 'Leave it to them']);
    if (choice !== 2) rulings.push({ id, ruling: choice === 0 ? 'uphold' : 'dismiss' });
  }
  if (!rulings.length) return { text: await askText(prompt, 'Tell both roles how to go on') };
  return { rulings, text: (await prompt.line('Anything to add (Enter for nothing)')) || undefined };
}

async function askBudget(prompt: Prompter, { suggestedBudget }: Escalation): Promise<Answer> {
  const budget: Partial<Budget> = {};
  for (const [name, suggested] of Object.entries(suggestedBudget) as [keyof Budget, number][]) {
    while (budget[name] === undefined) {
      const unit = name === 'usd' ? 'USD' : name;
      const choice = await prompt.choose([`Go on, up to ${suggested} ${unit} in all`, CANCEL], 'another limit');
      if (choice === 1) return 'cancel';
      const limit = choice === 0 ? suggested : Number(choice);
      if (limit > 0 && Number.isFinite(limit)) budget[name] = limit;
    }
  }
  return Object.keys(budget).length ? { budget } : 'leave';
}

async function askRetry(prompt: Prompter): Promise<Answer> {
  const choice = await prompt.choose(['Try again', 'Try again with another set-up command', CANCEL]);
  if (choice === 1) return { amend: { setup: [await askText(prompt, 'The command')] } };
  return choice === 0 ? {} : 'cancel';
}

async function askText(prompt: Prompter, question: string): Promise<string> {
  return (await prompt.line(question)) || askText(prompt, question);
}
