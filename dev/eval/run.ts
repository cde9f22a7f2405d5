// The folder that keeps a run. Each file appears whole or not at all, so a run may be stopped at any moment.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Case } from './cases.ts';
import type { History } from './history.ts';
import type { Options } from './options.ts';

export type Settings = Pick<Options, 'author' | 'challenger' | 'model' | 'usd' | 'rounds' | 'solo'>;

export interface Run {
  out: string;
  settings: Settings;
  /** The same for as long as the run and the case are, so that starting a case again finds its session. */
  keyOf(one: Case): string;
  /** The path of one of the case's files. */
  at(one: Case, name: string): string;
  repository(one: Case, history: History): Promise<string>;
}

export function openRun({ out, author, challenger, model, usd, rounds, solo }: Options): Run {
  const settings = { author, challenger, model, usd, rounds, solo };
  const file = join(out, 'run.json');
  const record = load<{ id: string; settings: Settings }>(file) ?? { id: randomUUID(), settings };
  if (JSON.stringify(record.settings) !== JSON.stringify(settings)) {
    throw new Error(`The run in ${out} has ${JSON.stringify(record.settings)}. Use those options, or another --out.`);
  }

  const nameOf = (one: Case): string => `${one.id}-${digest(seenPartOf(one))}`;
  const at = (one: Case, name: string): string => join(out, nameOf(one), name);
  return {
    out,
    settings,
    at,
    keyOf: (one) => `eval-${record.id}-${digest(nameOf(one))}`,
    async repository(one, history) {
      // The run is saved only now, so that a user who declined the cost can still change the options.
      await save(file, record);
      const [folder, draft] = [at(one, 'repository'), at(one, 'repository.new')];
      if (existsSync(folder)) return folder;
      await rm(draft, { recursive: true, force: true });
      await history.makeRepository(draft);
      await rename(draft, folder);
      return folder;
    },
  };
}

/** A case is a new one once that has been edited. The words for its defect may change freely. */
function seenPartOf(one: Case): unknown[] {
  return [one.commit, one.setup, one.checks, one.mode === 'implement' && [one.task, one.from]];
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 8);
}

export function load<T>(file: string): T | undefined {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

export async function save(file: string, content: object | string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, typeof content === 'string' ? content : JSON.stringify(content, null, 2), { flush: true });
  await rename(draft, file);
}
