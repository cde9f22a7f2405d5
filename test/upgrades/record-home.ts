// Plays every story on one service, kills it, and stores its home beside what its API served.
import { strictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Database from 'libsql';
import type { ScriptedModel } from '../../demo/scripted-model.ts';
import type { Session } from '../../protocol/api/session.ts';
import { commit, initRepo, put } from '../support/git.ts';
import { type Service, startService, until } from '../support/service.ts';
import { type Recorded, repliesPaid, servedFor } from './served.ts';
import { LONG_COMMAND, type Story, stories, tagOf } from './stories.ts';

const EVENTS_WAIT_MS = 2000;
// These are large or belong to one machine, and Hubo makes them again.
const LEFT_OUT = ['temporal.*', 'pids', 'checkouts', '*.lock*', '*-shm'];

export async function recordHome(folder: string, model: ScriptedModel, newFolder: () => string): Promise<void> {
  const service = await startService({ model });
  try {
    const namedToken = await service.client.createToken('release-bot');
    const ids = new Map<string, string>();
    const scripts = [];
    for (const [name, story] of Object.entries(stories)) {
      const script = model.script({ ...story.script, tag: tagOf(name) });
      const origin = story.follows ? { from: ids.get(story.follows) } : { repo: makeRepo(newFolder(), story) };
      const { id } = await service.client.start({ ...story.request, ...origin, task: `Do the work. ${script.tag}` });
      const { status, escalation } = await play(service, id, story, namedToken);
      strictEqual(escalation?.kind ?? status, story.recordedAs, `${name} is ${status}. ${escalation?.question ?? ''}`);
      ids.set(name, id);
      scripts.push({ name, id, script });
    }
    const recorded = await Promise.all(
      scripts.map(async ({ name, id, script }): Promise<[string, Recorded]> => {
        return [name, { ...(await servedFor(service.client, id, EVENTS_WAIT_MS)), paid: repliesPaid(script) }];
      }),
    );
    await service.kill('SIGKILL');
    writeFileSync(join(folder, 'served.json.gz'), gzipSync(JSON.stringify(Object.fromEntries(recorded))));
    pack(service.home, join(folder, 'home.tar.gz'));
  } finally {
    await service.stop();
  }
}

function makeRepo(folder: string, { files, uncommitted = {} }: Story): string {
  return put(commit(initRepo(folder), { 'a.txt': 'one\n', ...files }), uncommitted);
}

/** Takes a session as far as its story is recorded. */
async function play(service: Service, id: string, story: Story, namedToken: string): Promise<Session> {
  const { client } = service;
  const meets = (isWanted: (session: Session) => unknown): Promise<Session> =>
    until(`session ${id}`, () => client.get(id).then((session) => Boolean(isWanted(session)) && session));
  const stops = (): Promise<Session> =>
    meets(({ status, decisionPending }) => status !== 'running' && !decisionPending);

  for (const { note, byNamedToken, ...answer } of story.decisions ?? []) {
    const { escalation, repo } = await stops();
    if (repo && story.request?.deliver === 'apply') put(repo, { 'a.txt': 'edited by the user\n' });
    const headers = { authorization: `Bearer ${byNamedToken ? namedToken : service.token}` };
    const post = async (path: string, body: object): Promise<void> => {
      const response = await service.http('POST', `/sessions/${id}/${path}`, body, headers);
      if (!response.ok) throw new Error(`${await response.text()}\nThe escalation was: ${escalation?.question}`);
    };
    if (note) await post('notes', { text: note });
    await post('decision', { escalationId: escalation?.id, ...answer });
  }
  if (story.recordedAs === 'running' || story.recordedAs === 'cancelled') {
    const running = await meets(({ progress }) => progress?.doing.includes(LONG_COMMAND));
    if (story.recordedAs === 'running') return running;
    await client.cancel(id);
  }
  return stops();
}

function pack(home: string, archive: string): void {
  // The write-ahead log holds many versions of each page, and would be most of the archive.
  const database = new Database(join(home, 'hubo.db'));
  database.exec('pragma wal_checkpoint(truncate)');
  database.close();
  execFileSync('tar', ['-czf', archive, '-C', home, ...LEFT_OUT.map((name) => `--exclude=${name}`), '.']);
}
