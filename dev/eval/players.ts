// Gives each side whose engine is `external` to a player: a fresh agent that has a shell, its key and nothing else.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '../../clients/client.ts';
import { EXTERNAL } from '../../protocol/api/play.ts';
import type { Session } from '../../protocol/api/session.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { type Run, save } from './run.ts';

/**
 * Prints each player's instruction, and keeps it in `players/` for as long as that player is needed. A new key would
 * end the old one, so a run that resumes prints the same instruction again.
 */
export async function callPlayers(
  session: Session,
  name: string,
  sides: Side[],
  run: Run,
  client: Client,
): Promise<void> {
  for (const side of sides.filter((one) => session.engines[one] === EXTERNAL)) {
    const file = fileOf(session, name, side, run);
    if (!existsSync(file)) await save(file, await instructionFor(await client.join(session.id, { side })));
    console.error(
      `--- A player is needed. Give a fresh agent these words, which are also in ${file}\n${await readFile(file)}`,
    );
  }
}

export async function dismissPlayers(session: Session, name: string, sides: Side[], run: Run): Promise<void> {
  await Promise.all(sides.map((side) => rm(fileOf(session, name, side, run), { force: true })));
}

function fileOf({ id, mode }: Session, name: string, side: Side, { out }: Run): string {
  return join(out, 'players', `${name}.${MODES[mode][side].role}.${id}.txt`);
}

/** It names neither the case nor any folder that holds an answer. */
async function instructionFor(key: string): Promise<string> {
  const { url, tools } = readEnvironment();
  const script = join(tools, 'play.mjs');
  await save(script, await readFile(join(import.meta.dirname, 'play.mjs'), 'utf8'));
  return `You play one role in a Hubo session. This command gives you your prompt, your tools and each move, and says how to answer:

node '${script}' ${url} ${key}

It waits for your turn, so give it a timeout of ten minutes. Run no other command and use no other tool of your own. Do not fetch or look for any other version of the project. Go on until it says that the session has ended, and then say in a few lines what got in your way.
`;
}
