// The commands that only look at a session.

import { asPlainText, quote } from '../../../protocol/text/formats/transcript.ts';
import type { OutputFlags } from '../commands/options.ts';
import { connect } from '../service/connect.ts';
import { print } from '../terminal/layout.ts';
import { printOutcome } from '../terminal/reports.ts';
import { oneLine, paint, printJson, type Style } from '../terminal/style.ts';
import { find, open } from './find.ts';
import { printNextSteps } from './next-steps.ts';
import { progressOf, spendingOf } from './progress.ts';

const DIFF_STYLES: Record<string, Style> = { d: 'bold', '@': 'cyan', '+': 'green', '-': 'red' };

export async function show(id: string, flags: OutputFlags): Promise<void> {
  const { session } = await open(id);
  if (flags.json) return printJson(session);
  const { task, repo, links } = session;
  const facts = [
    `Session:  ${session.id} (${session.mode})`,
    repo && `Repo:     ${oneLine(repo)}`,
    `Spent:    ${spendingOf(session)}`,
    session.progress && `Now:      ${progressOf(session)}`,
    `Web:      ${oneLine(links.web)}`,
    `Temporal: ${oneLine(links.temporal)}`,
  ];
  process.stdout.write(`${facts.filter(Boolean).join('\n')}\n\n`);
  if (task) print(process.stdout, `Task:\n${quote(task, asPlainText)}\n`);
  printOutcome(process.stdout, session);
  console.log();
  printNextSteps(session);
}

export async function diff(id: string, { own }: { own?: boolean }): Promise<void> {
  const { client, session } = await open(id);
  const bytes = await client.diff(session.id, !own);
  if (!bytes.length) console.error('The session has changed nothing.');
  printDiff(bytes);
}

/** A pipe or a file gets the exact bytes. At a terminal, control characters in a model's change must have no effect. */
export function printDiff(bytes: Uint8Array): void {
  const { stdout } = process;
  stdout.write(stdout.isTTY ? new TextDecoder().decode(bytes).replace(/[^\n]+/g, diffLine) : bytes);
}

export async function transcript(id: string): Promise<void> {
  const { client, session } = await open(id);
  process.stdout.write(await client.transcript(session.id));
}

export async function web(id: string | undefined): Promise<void> {
  const client = await connect();
  console.log(await client.signInUrl(id === undefined ? undefined : (await find(client, id)).id));
}

/** Control characters are shown as codes, not dropped, so that whoever reviews the change sees them. */
function diffLine(line: string): string {
  const marked = line.replace(/\r$/, '').replace(/[^\t -~]/gu, (character) => {
    return asPlainText(character) === character
      ? character
      : `<U+${character.charCodeAt(0).toString(16).padStart(4, '0')}>`;
  });
  const style = DIFF_STYLES[line.charAt(0)];
  return style ? paint(process.stdout, style, marked) : marked;
}
