import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { afterEach, expect, test, vi } from 'vitest';
import { configSchema } from '../../protocol/api/config.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { openStore } from '../../store/database/open.ts';
import { diagnose } from '../../worker/doctor.ts';
import { setAsideIfDamaged } from '../../worker/temporal-database.ts';
import { put, scratch } from '../support/repo.ts';

const RUBBISH = 'not a database '.repeat(100);
const SET_UP = 'create table cluster_metadata_info (data); insert into cluster_metadata_info values (1)';

afterEach(() => void vi.unstubAllEnvs());

function database(file: string, statements: string): void {
  const made = new Libsql(file);
  made.exec(statements);
  made.close();
}

function withBadLastPage(file: string): void {
  database(file, `${SET_UP}; create table other (data); insert into other values (1)`);
  const bytes = readFileSync(file);
  writeFileSync(file, bytes.fill(7, bytes.length - 4096));
}

test.each([
  ['empty', (file) => writeFileSync(file, ''), true],
  ['no database', (file) => writeFileSync(file, RUBBISH), true],
  ['half set up', (file) => database(file, 'create table namespaces (id)'), true],
  ['never used', (file) => database(file, 'create table cluster_metadata_info (data)'), true],
  ['damaged in one page', withBadLastPage, true],
  ['sound', (file) => database(file, SET_UP), false],
])('a temporal.db that is %s', (_, make, isSetAside) => {
  const file = join(scratch(), 'temporal.db');
  make(file);
  setAsideIfDamaged(file);
  expect([existsSync(file), existsSync(`${file}.damaged`)]).toEqual([!isSetAside, isSetAside]);
});

test.each([
  ['hubo.db', 'restore a backup'],
  ['opening.lock', 'delete it'],
])('a damaged %s is named, with the remedy, and left as it is', async (name, remedy) => {
  const home = put(scratch(), { [name]: RUBBISH });
  const { message } = await openStore({ home, databaseUrl: undefined }, async (value) => value).catch((error) => error);
  expect(message).toContain(`${join(home, name)} is damaged`);
  expect(message).toContain(remedy);
  expect(readFileSync(join(home, name), 'utf8')).toBe(RUBBISH);
});

test.each(['hubo.db', 'temporal.db'])('the doctor finds one bad page in %s', async (name) => {
  vi.stubEnv('PATH', scratch());
  const home = scratch();
  withBadLastPage(join(home, name));
  const found = await diagnose(readEnvironment({ HUBO_HOME: home, HUBO_TOOLS: scratch() }), configSchema.parse({}));
  expect(found.find((one) => one.name === name)).toMatchObject({ ok: false, remedy: expect.stringContaining(name) });
});
