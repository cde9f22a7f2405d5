// The package registries: the public ones, and those that the user's own tools are set up to use. Commands get the
// user's settings as copies that hold the registries and nothing else, so no credential comes along.
import { dirname, join } from 'node:path';
import { configFolder, fromHome, readSettings, type User } from '../user.ts';

const PUBLIC_HOSTS = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'jsr.io', 'npm.jsr.io'],
  ...['pypi.org', 'files.pythonhosted.org'],
  // Go's proxy redirects large modules to storage.googleapis.com.
  ...['proxy.golang.org', 'sum.golang.org', 'storage.googleapis.com'],
  ...['crates.io', 'index.crates.io', 'static.crates.io'],
  ...['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
  // Gradle's wrapper asks here for Gradle itself. It is sent on to GitHub, which the user must allow.
  ...['services.gradle.org', 'downloads.gradle.org'],
  ...['rubygems.org', 'index.rubygems.org', 'api.nuget.org'],
];

const VARIABLES = [
  /^(?:npm_config_registry|NPM_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY|YARN_(?:NPM_)?REGISTRY(?:_SERVER)?)$/,
  /^(?:PIP_(?:(?:EXTRA_)?INDEX_URL|FIND_LINKS|TRUSTED_HOST)|UV_(?:DEFAULT_INDEX|INDEX|(?:EXTRA_)?INDEX_URL))$/,
  /^(?:GO(?:PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB|FLAGS)|CARGO_REGISTRIES_\w+_INDEX)$/,
];

export interface Registries {
  /** Each is `host:port`. */
  hosts: string[];
  variables: Record<string, string>;
  /** By path in a command's home. */
  files: Record<string, string>;
  /** Certificates that the settings name. */
  certificates: string[];
}

export function findRegistries(user: User): Registries {
  const goSettings = [...readSettings(user.env.GOENV || configFolder(user, 'go/env')).matchAll(/^(\w+)=(.*)$/gm)];
  const variables = Object.fromEntries(
    [...goSettings.map(([, name = '', value]) => [name, value] as const), ...Object.entries(user.env)]
      .filter(([name, value]) => value && VARIABLES.some((pattern) => pattern.test(name)))
      .map(([name, value = '']) => [name, withoutCredentials(value)]),
  );
  const files = Object.fromEntries(
    Object.entries(settingsFiles(user))
      .map(([path, text]) => [path, withoutCredentials(text)] as const)
      .filter(([, text]) => /[=<:]/.test(text)),
  );
  // An XML namespace looks like an address, and is always an attribute of the first element.
  const settings = [...Object.values(variables), ...Object.values(files)].join('\n').replace(/<settings[^>]*>/, '');
  const urls = (settings.match(/https?:\/\/[^\s"'<>,|]+/g) ?? []).filter((url) => URL.canParse(url));
  const hosts = [...PUBLIC_HOSTS.map((host) => `https://${host}`), ...urls].map((url) => {
    const { hostname, port, protocol } = new URL(url);
    return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  });
  const certificates = [...settings.matchAll(/^(?:cafile|cert|cainfo)\s*=\s*"?(\/[^"\n]+)/gm)];
  return { hosts: [...new Set(hosts)], variables, files, certificates: certificates.map(([, path = '']) => path) };
}

function settingsFiles(user: User): Record<string, string> {
  const { env } = user;
  const inHome = (path: string) => fromHome(user, path);
  const xdg = fromHome(user, env.XDG_CONFIG_HOME || '.config');
  const cargo = fromHome(user, env.CARGO_HOME || '.cargo');
  const globalNpmrc = join(dirname(process.execPath), '../etc/npmrc');
  const npm = [globalNpmrc, inHome(env.NPM_CONFIG_USERCONFIG || '.npmrc')].map(readSettings).join('\n');
  return {
    '.npmrc': keepLines(npm, /^(?:(?:@[\w.-]+:)?registry|cafile|strict-ssl|legacy-peer-deps|ignore-scripts)\s*=/),
    '.yarnrc': keepLines(readSettings(inHome('.yarnrc')), /^"?(?:@[\w.-]+:)?registry"?\s/),
    '.bunfig.toml': keepTomlKeys(readFirst([join(xdg, '.bunfig.toml'), inHome('.bunfig.toml')]), /^registry$/),
    '.yarnrc.yml': keepLines(readSettings(inHome('.yarnrc.yml')), /^npmRegistryServer:/),
    '.config/pip/pip.conf': pipSettings(user),
    '.config/uv/uv.toml': keepTomlKeys(
      readSettings(join(xdg, 'uv/uv.toml')),
      /^(?:(?:extra-)?index-url|url|name|default|explicit|native-tls)$/,
    ),
    '.cargo/config.toml': keepTomlKeys(
      readFirst([join(cargo, 'config'), join(cargo, 'config.toml')]),
      /^(?:registry|replace-with|index|protocol|default|cainfo)$/,
    ),
    '.m2/settings.xml': readSettings(inHome('.m2/settings.xml')).replace(
      /<!--.*?-->|<(servers|proxies|properties|localRepository)\b[^>/]*>.*?<\/\1\s*>/gs,
      '',
    ),
  };
}

/** pip reads all its files, and a later one wins key by key. It refuses a file that has a section or a key twice. */
function pipSettings(user: User): string {
  const { PIP_CONFIG_FILE: named, XDG_CONFIG_HOME: xdg } = user.env;
  const own = ['.pip', join(xdg || '.config', 'pip'), configFolder(user, 'pip')];
  const files = readSettings(named) ? [named] : own.map((folder) => fromHome(user, folder, 'pip.conf'));
  const text = ['/etc/xdg/pip/pip.conf', '/etc/pip.conf', ...files].map(readSettings).join('\n');
  const entries = /^(?:(\[.*\])|((?:extra[-_])?index[-_]url|find[-_]links|trusted[-_]host|cert)\s*[=:].*)/gm;
  const sections: Record<string, Record<string, string>> = {};
  let section: Record<string, string> = {};
  for (const [line, title, key = ''] of text.replace(/\n[ \t]+(?=\S)/g, ' ').matchAll(entries)) {
    if (title) section = sections[title] ??= {};
    else section[key.replaceAll('_', '-')] = line.trim();
  }
  return Object.entries(sections)
    .flatMap(([title, lines]) => [title, ...Object.values(lines)])
    .join('\n');
}

function keepLines(text: string, pattern: RegExp): string {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter((line) => pattern.test(line)).join('\n');
}

function keepTomlKeys(text: string, keys: RegExp): string {
  const entries = text.matchAll(/^[ \t]*(?:\[.*\]|([\w-]+)[ \t]*=[ \t]*(?:\[[^\]]*\]|"[^"\n]*"|'[^'\n]*'|\w+))/gm);
  return [...entries].flatMap(([entry, key]) => (!key || keys.test(key) ? [entry.trim()] : [])).join('\n');
}

function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/]*@/g, '');
}

function readFirst(paths: (string | undefined)[]): string {
  return paths.map(readSettings).find(Boolean) ?? '';
}
