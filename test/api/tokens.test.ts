import { expect, test } from 'vitest';
import { Client } from '../../clients/client.ts';
import { bash, clear, held, report } from '../../demo/replies.ts';
import { hubo as cli } from '../clients/cli/hubo.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const clientWith = (token) => new Client(hubo.service.url, token);
const member = async (name) => clientWith(await hubo.service.client.createToken(name));
const signedInAs = async (client) => clientWith(await client.signIn(await client.signInCode()));
const refused = (status, code?) => ({ problem: { status, ...(code && { code }) } });

test('the command line makes, lists and revokes a token, which it shows only once', async () => {
  const run = (...args) => cli(['token', ...args], { env: hubo.service.env });
  const token = (await run('create', 'release-bot')).stdout.trim();
  await clientWith(token).list();
  expect((await run('list')).stdout).toMatch(/^release-bot\t[\d:.TZ-]+\n$/);
  expect(await run('create', 'release-bot')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Revoke it first'),
  });

  expect((await run('revoke', 'release-bot')).exitCode).toBe(0);
  await expect(clientWith(token).list()).rejects.toMatchObject(refused(401));
  expect((await run('revoke', 'release-bot')).stderr).toContain('There is no token named release-bot');
  expect(hubo.service.log()).not.toContain(token);
});

test("decisions and notes are recorded under the token's name, from a browser too", async () => {
  const [noter, decider] = [await member('noter'), await signedInAs(await member('decider'))];
  const run = await hubo.begin({ worker: [report({ question: { text: 'Which?' } }), report()], reviewer: [clear()] });
  const { id: escalationId } = await run.waits('question');
  await noter.note(run.id, 'A note.');
  await decider.decide(run.id, { escalationId, text: 'This.' });
  await run.agreed();
  const acts = (await noter.exchange(run.id)).filter(({ side }) => side === 'user');
  expect(acts.map(({ sections }) => sections.at(-1))).toEqual(
    ['noter', 'decider'].map((name) => ({ kind: 'by', title: 'By', rows: [[name]] })),
  );
});

test('revoking ends its sign-ins, codes and event streams, and a new token of that name does not bring them back', async () => {
  const leaver = await member('leaver');
  const [browser, code] = [await signedInAs(leaver), await leaver.signInCode()];
  const run = await hubo.begin({ worker: [held(report())] });
  const events = browser.events(run.id);
  await events.next();

  await hubo.service.client.revokeToken('leaver');
  await member('leaver');
  expect((await events.next()).done).toBe(true);
  for (const client of [leaver, browser, clientWith(await leaver.signIn(code))]) {
    await expect(client.list()).rejects.toMatchObject(refused(401));
  }
  await hubo.service.client.cancel(run.id);
});

test("only the service's own token manages tokens", async () => {
  for (const client of [await member('plain'), await signedInAs(hubo.service.client)]) {
    for (const call of [
      () => client.createToken('another'),
      () => client.listTokens(),
      () => client.revokeToken('plain'),
    ]) {
      await expect(call()).rejects.toMatchObject(refused(403, 'operator_only'));
    }
  }
});

test.each(['', 'user', 'reviewer', 'two words', 'line\nbreak', 'x'.repeat(65)])(
  'the name %j is refused',
  async (name) => {
    await expect(hubo.service.client.createToken(name)).rejects.toMatchObject(refused(400));
  },
);

test('a named token that a command prints is not shown to the model', async () => {
  const token = await hubo.service.client.createToken('leaked');
  const run = await hubo.begin({ worker: [bash(`echo ${token}`), report()], reviewer: [clear()] });
  await run.agreed();
  expect(run.result('worker', 0).text).toContain('[REDACTED: a Hubo token]');
});
