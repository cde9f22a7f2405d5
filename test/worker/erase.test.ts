import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../store/database/open.ts';
import { Eraser } from '../../worker/erase.ts';
import { scratch } from '../support/repo.ts';

async function eraserOfNewHome() {
  const [home, warnings] = [scratch(), []];
  const store = await openStore({ home, databaseUrl: undefined }, async (value) => value);
  onTestFinished(() => store.close());
  const environment = { home, temporalAddress: 'elsewhere' };
  const [outbox, log] = [{ forget: async () => {} }, { warn: (message) => warnings.push(message) }];
  const run = (statement) => sql.raw(statement).execute(store.db);
  const holders = () => readdirSync(home).filter((name) => readFileSync(join(home, name)).includes('zqxgone'));
  // As in a database of 0.1.0, the text stays in pages that are no longer used.
  await run('pragma secure_delete = off');
  await run(`create table old as select '${'zqxgone '.repeat(50_000)}'`);
  await run('drop table old');
  return { home, warnings, run, holders, eraser: new Eraser({ store, environment, outbox, log }) };
}

test('a deletion also removes the text that SQLite has left outside its rows', async () => {
  const { eraser, holders, warnings } = await eraserOfNewHome();
  expect(holders()).not.toEqual([]);
  await Promise.all([eraser.erase('one'), eraser.erase('two')]);
  expect([holders(), warnings]).toEqual([[], []]);
});

test('while another program reads the database, a deletion warns, and the next start finishes it', async () => {
  const { eraser, home, holders, run, warnings } = await eraserOfNewHome();
  await run('pragma busy_timeout = 0');
  const reader = new Libsql(join(home, 'hubo.db'));
  onTestFinished(() => void reader.close());
  reader.exec('begin; select * from sessions');
  await eraser.erase('one');
  expect([warnings.length, existsSync(join(home, 'unscrubbed'))]).toEqual([1, true]);

  reader.exec('commit');
  await eraser.catchUp();
  expect([holders(), existsSync(join(home, 'unscrubbed'))]).toEqual([[], false]);
});
