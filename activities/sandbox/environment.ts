// A command's environment. It is built from an allow-list, so that no key of the service or the user is inherited.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Enclosure } from './sandbox.ts';
import { absolutePaths, PATH_VARIABLES, searchPath, TOOLCHAIN_HOMES } from './sight.ts';
import { fromHome, type User } from './user.ts';

const INHERITED = [
  ...['TZ', 'CC', 'CXX', 'CFLAGS', 'CXXFLAGS', 'CPPFLAGS', 'LDFLAGS', 'CGO_ENABLED', 'GOTOOLCHAIN', 'RUSTFLAGS'],
  ...['PYENV_VERSION', 'RBENV_VERSION', 'RUSTUP_TOOLCHAIN', 'UV_NATIVE_TLS', 'UV_SYSTEM_CERTS'],
];

const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'true',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  COREPACK_ENABLE_AUTO_PIN: '0',
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  // So that a command that times out has shown what it printed.
  PYTHONUNBUFFERED: '1',
  // Python trusts a compiled file by its source's size and second of change, so it can miss a quick edit.
  PYTHONDONTWRITEBYTECODE: '1',
  // Go's module cache is otherwise read-only, and the checkout could not be removed.
  GOFLAGS: '-modcacherw',
  // Lets a test suite commit.
  EMAIL: 'hubo@localhost',
  USER: 'hubo',
};

/** What is the same for every command. */
export function inheritedEnvironment(user: User): Record<string, string> {
  const { env } = user;
  const entries = [
    ...INHERITED.map((name) => [name, env[name]]),
    ...PATH_VARIABLES.map((name) => [name, absolutePaths(env[name]).join(delimiter)]),
    ...Object.entries(TOOLCHAIN_HOMES)
      .map(([name, usual]) => [name, fromHome(user, env[name] || usual)] as const)
      .filter(([, folder]) => existsSync(folder)),
    ['LANG', /utf-?8$/i.test(env.LANG ?? '') ? env.LANG : process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'],
    ['PATH', searchPath(user).join(delimiter)],
  ];
  return { ...UNATTENDED, ...Object.fromEntries(entries.filter(([, value]) => value)) };
}

export function commandEnvironment(
  inherited: Record<string, string>,
  { home, temp }: Enclosure,
  proxyPort: number | undefined,
): Record<string, string> {
  const installed = ['.local/bin', 'go/bin', '.cargo/bin'].map((folder) => join(home, folder));
  return {
    ...inherited,
    HOME: home,
    TMPDIR: temp,
    PATH: [inherited.PATH, ...installed].join(delimiter),
    ...(proxyPort ? proxyVariables(proxyPort) : {}),
  };
}

function proxyVariables(port: number): Record<string, string> {
  const [url, direct] = [`http://127.0.0.1:${port}`, 'localhost,127.0.0.1,::1'];
  return { http_proxy: url, https_proxy: url, no_proxy: direct, HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct };
}
