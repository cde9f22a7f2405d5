// The package registries: the public ones, and those that the user's own tools are set up to use. Commands get the
// user's settings as copies that hold the registries and nothing else, so no login comes along.
import { configFolder, readSettings, type User } from '../user.ts';
import { settingsFiles } from './registry-settings.ts';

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
  /^(?:PIP_(?:(?:EXTRA_)?INDEX_URL|FIND_LINKS|TRUSTED_HOST)|UV_(?:DEFAULT_INDEX|INDEX(?:_STRATEGY)?|FIND_LINKS|INSECURE_HOST|(?:EXTRA_)?INDEX_URL))$/,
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
  const certificates = [...settings.matchAll(/^(?:cafile|cert|cainfo|httpsCaFilePath)\s*[=:]\s*"?(\/[^"\n]+)/gm)];
  return { hosts: [...new Set(hosts)], variables, files, certificates: certificates.map(([, path = '']) => path) };
}

function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/]*@/g, '');
}
