// A stand-in for GitHub, for the real `gh` and `git`. It follows the REST API's documentation for the routes that Hubo
// uses. `gh` reaches it through a Unix socket, and git through a script in place of ssh, so nothing leaves the machine.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readEnvironment } from '../../../service/settings/environment.ts';
import { condaForge, debian, findProgram } from '../../../worker/programs.ts';
import { git, put } from '../../support/git.ts';

const HOST = 'github.localhost';
const WEB = `http://${HOST}/acme/shop`;
/** Small, so that every list has several pages. */
const PAGE_ITEMS = 2;

/** Pushes `repo` to it as acme/shop. `home` is an empty folder. */
export async function startGitHub(repo: string, home: string) {
  const gh = await findProgram('gh', readEnvironment().tools, [debian('gh'), condaForge('gh')]);
  if (!gh) throw new Error('gh was not found. Install it or micromamba.');
  const bare = join(home, 'acme/shop.git');
  git(home, 'clone', '--quiet', '--bare', repo, bare);
  git(bare, 'config', 'uploadpack.allowReachableSHA1InWant', 'true');
  put(home, {
    '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${join(home, 'api')}\n`,
    'bin/ssh': `#!/bin/sh\nfor last; do :; done\ntest "$1" = -G && exec echo "hostname $last"\ncd '${home}' && exec sh -c "git \${last#git-}"\n`,
  });
  chmodSync(join(home, 'bin/ssh'), 0o755);
  git(repo, 'remote', 'add', 'origin', `git@${HOST}:acme/shop.git`);
  git(repo, 'update-ref', 'refs/remotes/origin/trunk', 'trunk');

  const state = { issues: [], pulls: [], reviews: [], comments: [] };
  const shaOf = (branch) => git(bare, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  const shown = (pull) => ({ ...pull, head: { sha: shaOf(pull.head) }, base: { sha: shaOf(pull.base) } });
  const filesOf = ({ base, head }) =>
    git(bare, 'diff', '--name-only', `${base}...${head}`)
      .split('\n')
      .map((filename) => ({
        filename,
        patch: git(bare, 'diff', `${base}...${head}`, '--', filename).replace(/^.*?(?=^@@)/ms, ''),
      }));
  const invalid = (message) => [422, { message: 'Validation Failed', errors: [{ message }] }];

  function openPull({ title, body, head, base, draft }) {
    const branch = head.replace(/^acme:/, '');
    if (!title || !shaOf(branch) || !shaOf(base)) return invalid('title, head or base is invalid');
    if (state.pulls.some((pull) => pull.head === branch)) return invalid('A pull request already exists');
    const number = 100 + state.pulls.length;
    state.pulls.push({ number, html_url: `${WEB}/pull/${number}`, title, body, head: branch, base, draft });
    return [201, shown(state.pulls.at(-1))];
  }

  function review(pull, { comments = [], ...rest }) {
    const inDiff = ({ path, line }) => {
      let at = 0;
      const rows =
        filesOf(pull)
          .find(({ filename }) => filename === path)
          ?.patch.split('\n') ?? [];
      return rows.some((row) => {
        if (row.startsWith('@@')) at = Number(/\+(\d+)/.exec(row)[1]) - 1;
        return /^[ +]/.test(row) && ++at === line;
      });
    };
    if (!rest.body || !comments.every(inDiff)) return invalid('Line could not be resolved');
    if (rest.body.length > 65_536) return invalid('Body is too long (maximum is 65536 characters)');
    state.reviews.push(rest);
    state.comments.push(...comments);
    return [200, rest];
  }

  function answer(method: string, url: URL, body) {
    if (url.pathname === '/graphql') return [200, { data: { repository: { url: WEB } } }];
    const [, kind = '', number = '', list = ''] = /^\/repos\/acme\/shop(?:\/(\w+))?(?:\/(\d+))?(?:\/(\w+))?$/.exec(
      url.pathname,
    ) ?? [0, 'none'];
    const found = state[kind]?.find((one) => one.number === Number(number));
    const routes = {
      'GET ': () => [200, { default_branch: 'trunk' }],
      'GET issues/N': () => [200, { ...found, html_url: `${WEB}/issues/${number}`, comments: found.comments.length }],
      'GET issues/N/comments': () => [200, found.comments],
      'GET pulls': () => [
        200,
        state.pulls.filter(({ head }) => `acme:${head}` === url.searchParams.get('head')).map(shown),
      ],
      'POST pulls': () => openPull(body),
      'GET pulls/N': () => [200, shown(found)],
      'PATCH pulls/N': () => [200, shown(Object.assign(found, body))],
      'GET pulls/N/files': () => [200, filesOf(found)],
      'GET pulls/N/reviews': () => [200, state.reviews],
      'GET pulls/N/comments': () => [200, state.comments],
      'POST pulls/N/reviews': () => review(found, body),
    };
    const route = routes[`${method} ${[kind, number && 'N', list].filter(Boolean).join('/')}`];
    return route && (found || !number) ? route() : [404, { message: 'Not Found' }];
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://api.${HOST}`);
    let [status, body] = answer(request.method, url, JSON.parse((await text(request)) || '{}'));
    if (Array.isArray(body)) {
      const page = Number(url.searchParams.get('page') ?? 1);
      url.searchParams.set('page', `${page + 1}`);
      if (body.length > page * PAGE_ITEMS) response.setHeader('link', `<${url}>; rel="next"`);
      body = body.slice((page - 1) * PAGE_ITEMS, page * PAGE_ITEMS);
    }
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(join(home, 'api')), 'listening');
  const env = {
    PATH: [join(home, 'bin'), dirname(gh), process.env.PATH].join(':'),
    HOME: home,
    GH_CONFIG_DIR: join(home, '.config/gh'),
    GH_HOST: HOST,
    GH_TOKEN: 'stand-in',
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
    GIT_SSH_COMMAND: join(home, 'bin/ssh'),
  };
  return { ...state, bare, env, openPull, close: () => void server.close() };
}
