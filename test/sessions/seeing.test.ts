import { generateKeyPairSync } from 'node:crypto';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { faults } from '../../demo/faults.ts';
import { after, bash, call, clear, edit, finding, read, report, say, write } from '../../demo/replies.ts';
import { linesUpTo, TOKEN, utf16 } from '../agent/tools/support.ts';
import { makeRepo, put } from '../support/repo.ts';
import { refusal, useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const newKey = () =>
  generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
const redactions = ({ result }) => result.limitations.filter((text) => text.includes('redacted'));

test('no line of a private key reaches a role or the user, however little of it is shown', async () => {
  const key = newKey();
  const lines = key.split('\n').slice(1, -2);
  const run = await hubo.begin(
    {
      worker: [
        bash('sed -n 5,8p id.pem; tail -n 2 id.pem; grep -n A id.pem | head -n 20 | tail -n 5'),
        call('grep', { pattern: '^[\\w+/]{64}$', path: 'id.pem' }),
        read('id.pem', { offset: 10, limit: 2 }),
        bash('sed -i 12d id.pem'),
        bash('git diff'),
        report(),
      ],
      reviewer: [call('diff', {}), clear()],
    },
    { repo: makeRepo({ 'id.pem': key }), checks: ['sed -n 20,21p id.pem'] },
  );
  const session = await run.agreed();
  const shown = run.heard('worker') + run.heard('reviewer') + JSON.stringify(session);
  expect(lines.filter((line) => shown.includes(line.slice(4, 24)))).toEqual([]);
  expect(run.heard('reviewer', 0)).toContain('[REDACTED: private key]');
  expect(redactions(session)).toEqual([expect.stringContaining('id.pem')]);
});

test('code that is dressed as a secret is disclosed, and a secret that is only near the change is not', async () => {
  const run = await hubo.begin(
    {
      worker: [edit('a.txt', 'one', 'two'), write('b.js', 'x://a:b=1;isAdmin=true;@c\n'), report()],
      reviewer: [clear()],
    },
    { repo: makeRepo({ 'a.txt': `one\n${TOKEN}\n` }) },
  );
  expect(redactions(await run.agreed())).toEqual([expect.stringMatching(/redacted, in b\.js\. /)]);
});

test('only a marker that this session has made is refused', async () => {
  const program = 'print("[REDACTED: email] [REDACTED: private key]")\n';
  const run = await hubo.begin(
    {
      worker: [
        write('mask.py', program),
        bash('cat mask.py; echo $API_TOKEN'),
        write('b.txt', '[REDACTED: the variable API_TOKEN]\n'),
        report(),
        bash('rm b.txt'),
        report(),
      ],
      reviewer: [clear()],
    },
    { env: { API_TOKEN: 'a-value-of-the-user' } },
  );
  expect((await run.agreed()).result.files).toEqual(['mask.py']);
  expect(run.result('worker', 3)).toEqual(refusal('b.txt'));
  expect(run.result('worker', 3).text).not.toContain('mask.py');
});

test('only reads of the judged bytes count, and what a read cannot show is said', async () => {
  const pages = [1, 2001, 4001, 6001].map((offset) => read('a.txt', { offset }));
  const run = await hubo.begin({
    worker: [bash('seq -f "a new line, no %g" 8000 > a.txt; chmod +x a.txt'), report()],
    reviewer: [
      bash('git stash'),
      read('a.txt'),
      bash('git stash pop && sed -i s/new/old/ a.txt'),
      ...pages,
      clear(),
      bash('sed -i s/old/new/ a.txt'),
      ...pages,
      clear(),
    ],
  });
  expect((await run.agreed()).result.limitations.join()).not.toContain('a.txt');
  expect(run.heard('reviewer', 0)).toContain('a.txt (mode 100644 to 100755)');
  expect(run.result('reviewer', 7)).toEqual(refusal('a.txt'));
});

test("a file that is named as the target's text does not stand for it", async () => {
  const skipped = [{ path: 'target', reason: 'Too long.' }];
  const run = await hubo.begin(
    { reviewer: [read('target'), report(), report({ skipped })], critic: [clear()] },
    { mode: 'review', repo: makeRepo({ target: 'short\n' }), target: { text: linesUpTo(20_000) } },
  );
  await run.agreed();
  expect(run.result('reviewer', 1)).toEqual(refusal('target'));
});

test('a review sees UTF-16 as text, and its findings count lines in it', async () => {
  const repo = makeRepo({ 'a.sql': utf16('-- 上上\r\nDELETE FROM a\r\nWHERE id = 1\r\n') });
  put(repo, { 'a.sql': utf16('-- 上上\r\nDELETE FROM a\r\n') });
  const at = (line) => report({ findings: [finding('No WHERE.', { location: { path: 'a.sql', line } })] });
  const run = await hubo.begin({ reviewer: [at(3), at(2)], critic: [clear()] }, { mode: 'review', repo });
  await run.agreed();
  expect(run.heard('reviewer', 0)).toContain('-WHERE id = 1');
  expect(run.result('reviewer', 0)).toEqual(refusal('its last is 2'));
});

test('the reviewer is given the whole of a small file, and the function around a hunk of a large one', async () => {
  const body = (name) => `function ${name}() {\n${linesUpTo(30, (n) => `  step('${name}', ${n});`)}}\n\n`;
  const large = Array.from({ length: 20 }, (_, at) => body(`f${at}`)).join('');
  const run = await hubo.begin(
    {
      worker: [edit('small.js', "'b', 30", "'b', 0"), edit('large.js', "'f9', 15", "'f9', 0"), report()],
      reviewer: [clear()],
    },
    { repo: makeRepo({ 'small.js': body('a') + body('b'), 'large.js': large }) },
  );
  await run.agreed();
  const heard = run.heard('reviewer');
  expect(["'a', 1)", "'f9', 1)", "'f9', 30)", "'f8', 20)"].map((text) => heard.includes(text))).toEqual([
    true,
    true,
    true,
    false,
  ]);
});

test('the reviewer is given the method around a hunk of a long class', async () => {
  const method = (name) => `    def ${name}(self):\n${linesUpTo(20, (n) => `        step('${name}', ${n})`)}\n`;
  const methods = Array.from({ length: 40 }, (_, at) => method(`m${at}`)).join('');
  const run = await hubo.begin(
    { worker: [edit('a.py', "'m9', 15", "'m9', 0"), report()], reviewer: [clear()] },
    { repo: makeRepo({ 'a.py': `class Long:\n${methods}` }) },
  );
  await run.agreed();
  const heard = run.heard('reviewer');
  expect(['def m9(', "'m9', 20)", 'def m7('].map((text) => heard.includes(text))).toEqual([true, true, false]);
});

test('attachments reach both roles, a delegate, a new segment and a follow-up, and are no part of the change', async () => {
  const shot = await sharp({ create: { width: 3000, height: 30, channels: 3, background: 'red' } })
    .png()
    .toBuffer();
  const attachments = [
    { name: 'shot.png', base64: shot.toString('base64') },
    { name: 'spec.md', base64: btoa(linesUpTo(150_000)) },
  ];
  const tooLong = faults.error(400, 'invalid_request_error', 'prompt is too long: 9 tokens > 8 maximum');
  const run = await hubo.begin(
    {
      worker: [
        read('attachment:spec.md', { offset: 149_999 }),
        call('delegate', { task: 'Look closely.' }),
        write('a.txt', 'two\n'),
        report(),
      ],
      delegate: [say('Seen.')],
      reviewer: [after([tooLong], clear())],
    },
    { attachments },
  );
  expect((await run.agreed()).result.files).toEqual(['a.txt']);
  expect(run.result('worker', 0).text).toBe('149999\tline 149999\n150000\tline 150000');
  const next = await hubo.begin({ worker: [report()], reviewer: [clear()] }, { from: run.id, repo: undefined });
  await next.agreed();
  for (const [script, role] of [
    [run, 'worker'],
    [run, 'reviewer'],
    [run, 'delegate'],
    [next, 'worker'],
  ]) {
    expect(script.heard(role), role).toMatch(/shot.png \(3000×30, scaled to 2000×20\).*line 1\n.*It goes on/s);
    expect(JSON.stringify(script.of(role).at(-1).prompt.body).match(/"type":"image"/g), role).toHaveLength(1);
  }
  expect(run.heard('reviewer')).toContain('has been renewed');
});

test.each([
  ['attachments over 20 MB', { attachments: [{ name: 'a', base64: 'YWFh'.repeat(7 * 2 ** 20) }] }, 413],
  ['a task over 1 MB beside them', { task: 'x'.repeat(1_100_000), attachments: [{ name: 'a', base64: 'YWFh' }] }, 413],
  ['a data URL', { attachments: [{ name: 'a', base64: 'data:image/png;base64,YWFh' }] }, 400],
  ['a binary file', { attachments: [{ name: 'a.zip', base64: btoa('PK\x03\x04\0\xff') }] }, 400],
])('a request is refused for %s', async (_, fields, status) => {
  const response = await hubo.service.http('POST', '/sessions', { repo: makeRepo(), task: 'Do it.', ...fields });
  expect([response.status, (await response.json()).detail]).toEqual([status, expect.stringContaining('attachments')]);
});
