// `--remember`: adds what the user decided to `decisions` in hubo.json, so that it binds the roles of later sessions.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Decision, isUrl } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { lastingDecisions } from '../../../protocol/text/lasting-decisions.ts';
import { editedConfig } from '../config-file.ts';
import { CommandError } from '../exit.ts';
import { oneLine } from '../terminal/style.ts';

const NAME = 'hubo.json';

/** Throws now if the decision cannot be remembered. Call what it returns once the service has taken the decision. */
export function prepareToRemember(session: Session, decision: Pick<Decision, 'text' | 'rulings'>): () => void {
  const sentences = lastingDecisions(session, decision);
  if (!sentences.length) throw new CommandError('--remember needs an answer, or a ruling on an open id.');
  const file = configFileFor(session.repo);
  withDecisions(file, sentences);
  return () => {
    writeFileSync(file, withDecisions(file, sentences));
    const when = 'If git tracks that file, commit it: reviews read the committed version.';
    console.error(`Remembered in ${oneLine(file)}:\n${sentences.map((one) => `  ${oneLine(one)}\n`).join('')}${when}`);
  };
}

/** For an answer at a prompt, which the service has taken. The session is still followed if it cannot be kept. */
export function rememberAnswer(session: Session, decision: Pick<Decision, 'text' | 'rulings'>): void {
  if (!lastingDecisions(session, decision).length) return;
  try {
    prepareToRemember(session, decision)();
  } catch (error) {
    console.error(`The answer was taken, but not remembered. ${oneLine((error as Error).message)}`);
  }
}

/** The one that sessions in that folder read, or else a new one at the repository's root. */
function configFileFor(repo: string | null): string {
  const real = repo && !isUrl(repo) && existsSync(repo) ? realpathSync(repo) : undefined;
  const start = real && (statSync(real).isDirectory() ? real : dirname(real));
  const git = start ? spawnSync('git', ['-C', start, 'rev-parse', '--show-toplevel'], { encoding: 'utf8' }) : undefined;
  if (!start || git?.status !== 0) {
    throw new CommandError("--remember writes hubo.json, but the session's repository is no folder on this machine.");
  }
  const root = git.stdout.replace(/\n$/, '');
  for (let folder = start; ; folder = dirname(folder)) {
    const names = readdirSync(folder).filter((name) => name.toLowerCase() === NAME);
    if (names.length || folder.length <= root.length)
      return join(folder, names.includes(NAME) ? NAME : (names[0] ?? NAME));
  }
}

function withDecisions(file: string, sentences: string[]): Buffer {
  try {
    return editedConfig(file, ({ decisions = [] }) =>
      [...new Set(sentences)].filter((one) => !decisions.includes(one)).map((one) => [['decisions', -1], one]),
    );
  } catch (error) {
    throw new CommandError(`Cannot remember it. ${(error as Error).message}`);
  }
}
