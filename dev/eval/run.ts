// The folder that keeps a run. Each file appears whole or not at all, so a run may be stopped at any moment.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionRequest } from '../../protocol/api/request.ts';
import type { Case } from './cases.ts';
import type { Options } from './options.ts';
import { buildRepository } from './repository.ts';
import type { Result } from './score.ts';
import type { Stage } from './stage.ts';

export interface Run {
  settings: { usd: number; engines: SessionRequest['engines'] };
  /** The same for as long as the run and the case are, so that starting a case again finds its session. */
  keyOf(one: Case): string;
  repository(one: Case): Promise<string>;
  firstStage(one: Case): Stage | undefined;
  saveFirstStage(one: Case, stage: Stage): Promise<void>;
  result(one: Case): Result | undefined;
  saveResult(one: Case, result: Result): Promise<void>;
  saveReport(text: string): Promise<string>;
}

export async function openRun({ out, usd, author, challenger }: Options): Promise<Run> {
  const settings = { usd, engines: { author, challenger } };
  const file = join(out, 'run.json');
  const saved = load<{ id: string; settings: object }>(file);
  const record = saved ?? { id: randomUUID(), settings };
  if (JSON.stringify(record.settings) !== JSON.stringify(settings)) {
    throw new Error(`The run in ${out} has ${JSON.stringify(record.settings)}. Use those options, or another --out.`);
  }

  // A case that was edited is a new case.
  const nameOf = (one: Case) => createHash('sha256').update(JSON.stringify(one)).digest('hex').slice(0, 12);
  const at = (one: Case, name: string) => join(out, `${one.id}-${nameOf(one)}`, name);
  let begun: Promise<void> | undefined;

  return {
    settings,
    keyOf: (one) => `eval-${record.id}-${nameOf(one)}`,
    async repository(one) {
      // The run is saved only now, so that a user who declined the cost can still change the options.
      begun ??= mkdir(out, { recursive: true }).then(() => save(file, record));
      await begun;
      const [folder, draft] = [at(one, 'repository'), at(one, 'repository.new')];
      if (existsSync(folder)) return folder;
      await rm(draft, { recursive: true, force: true });
      await buildRepository(one, draft);
      await rename(draft, folder);
      return folder;
    },
    firstStage: (one) => load(at(one, 'first.json')),
    saveFirstStage: (one, stage) => save(at(one, 'first.json'), stage),
    result: (one) => load(at(one, 'result.json')),
    saveResult: (one, result) => save(at(one, 'result.json'), result),
    saveReport: (text) => writeFile(join(out, 'report.md'), `${text}\n`).then(() => text),
  };
}

function load<T>(file: string): T | undefined {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

async function save(file: string, value: object): Promise<void> {
  await writeFile(`${file}.new`, JSON.stringify(value, null, 2), { flush: true });
  await rename(`${file}.new`, file);
}
