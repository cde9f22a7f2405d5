// `--remember`: adds what the user decided to `decisions` in hubo.json, so that it binds the roles of later sessions.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { parseJsonFile } from '../../../protocol/api/json.ts';
import { type Decision, isUrl, repoConfigSchema } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { decodeWritten, markedEncoding } from '../../../protocol/encoding.ts';
import { lastingDecisions } from '../../../protocol/text/lasting-decisions.ts';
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

/** The file's new bytes, with its layout, line ends and encoding kept. */
function withDecisions(file: string, sentences: string[]): Buffer {
  try {
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.from('{}\n');
    const known = parseJsonFile(file, bytes, repoConfigSchema).decisions ?? [];
    let source = decodeWritten(bytes);
    const indent = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
    for (const sentence of new Set(sentences.filter((one) => !known.includes(one)))) {
      // A new field goes first, because the library lays out anew the line that it appends to.
      const options = { formattingOptions, getInsertionIndex: () => 0 };
      source = applyEdits(source, modify(source, ['decisions', -1], sentence, options));
    }
    parseJsonFile(file, Buffer.from(source), repoConfigSchema);
    return encodedLike(bytes, source);
  } catch (error) {
    throw new CommandError(`Cannot remember it. ${(error as Error).message}`);
  }
}

function encodedLike(original: Buffer, text: string): Buffer {
  const encoding = markedEncoding(original);
  if (!encoding) return Buffer.from(original.toString().startsWith('\ufeff') ? `\ufeff${text}` : text);
  const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
