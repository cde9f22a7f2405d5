import { expect, test } from 'vitest';
import { findRegistries } from '../../sandbox/network/registries.ts';
import { put, scratch } from '../support/repo.ts';

const settings = {
  '.npmrc':
    'registry=https://npm.example/\n@team:registry=https://team.example:8443/\n//npm.example/:_authToken=canary\n',
  '.yarnrc.yml': 'npmRegistryServer: "https://yarn.example"\nnpmAuthToken: canary\n',
  '.yarnrc': 'registry "https://classic.example"\n"//classic.example/:_authToken" canary\n',
  '.bunfig.toml': '[install]\nregistry = "https://bun.example"\n[install.scopes]\nteam = { token = "canary" }\n',
  '.config/pip/pip.conf':
    '[global]\nindex-url = https://ann:canary@pip.example/simple\nextra-index-url =\n  http://extra.example\nproxy = http://canary.example\ncert = /certs/ca.pem\n',
  '.config/uv/uv.toml': '[[index]]\nurl = "https://uv.example/simple"\npassword = "canary"\n',
  '.config/go/env': 'GOPROXY=https://ann:canary@go.example,direct\nGOAUTH=canary\n',
  '.cargo/config.toml': '[registries.team]\nindex = "sparse+https://cargo.example/"\ntoken = "canary"\n',
  '.m2/settings.xml': `<settings xmlns="http://namespace.example/SETTINGS">
    <servers><server><password>canary</password></server></servers >
    <!-- <url>https://canary.example</url> -->
    <mirrors><mirror><url>https://maven.example/all</url></mirror></mirrors>
  </settings>`,
};
const registriesOf = (files, env = {}) => findRegistries({ home: put(scratch('user'), files), env });

test("the registries in the user's settings are found, and no credential comes with them", () => {
  const found = registriesOf(settings, { UV_INDEX_URL: 'https://canary@env.example', NPM_TOKEN: 'canary' });
  const names = ['bun', 'cargo', 'classic', 'env', 'go', 'maven', 'npm', 'pip', 'uv', 'yarn'];
  expect(found.hosts.filter((host) => host.includes('.example')).sort()).toEqual(
    [...names.map((name) => `${name}.example:443`), 'extra.example:80', 'team.example:8443'].sort(),
  );
  expect(found.certificates).toContain('/certs/ca.pem');
  expect(found.variables.GOPROXY).toBe('https://go.example,direct');
  expect(JSON.stringify(found)).not.toContain('canary');
});

test("pip's files are merged key by key, as pip does", () => {
  const { files } = registriesOf({
    '.pip/pip.conf': '[global]\nindex-url = https://company.example\ntrusted_host = old.example\n',
    '.config/pip/pip.conf': '[global]\ntimeout = 60\ntrusted-host = new.example\n',
  });
  const lines = files['.config/pip/pip.conf'].split('\n');
  expect(lines.filter((line) => /example|global/.test(line)).sort()).toEqual([
    '[global]',
    'index-url = https://company.example',
    'trusted-host = new.example',
  ]);
});

test.each([
  [
    '.yarnrc.yml',
    'npmScopes:\n  team:\n    npmAuthToken: canary\n    npmRegistryServer: "https://a.example"\n  other:\n    npmAlwaysAuth: true\n',
    'npmScopes:\n  team:\n    npmRegistryServer: "https://a.example"',
  ],
  [
    '.cargo/config.toml',
    '[registries]\nteam = { index = "https://a.example", token = "canary" }\n[env]\ndefault = "canary"\n',
    '[registries.team]\nindex = "https://a.example"',
  ],
  [
    '.bunfig.toml',
    '[install.scopes]\n"@team" = { url = "https://a.example", token = "canary" }\n',
    '[install.scopes."@team"]\nurl = "https://a.example"',
  ],
  [
    '.config/uv/uv.toml',
    'system-certs = true\n[[index]]\nurl = "https://a.example"\nformat = "flat"\n',
    'system-certs = true\n\n[[index]]\nurl = "https://a.example"\nformat = "flat"',
  ],
  [
    '.config/pip/pip.conf',
    '[install]\n  proxy = canary\n  find-links =\n    # https://canary.example\n    https://a.example\n    /wheels\n',
    '[install]\nfind-links = https://a.example /wheels',
  ],
])('the less usual forms of %s keep their meaning', (path, text, copy) => {
  const found = registriesOf({ [path]: text });
  expect(found.files[path]).toContain(copy);
  expect(found.files[path]).not.toMatch(/canary|^npmRegistryServer/m);
  expect(found.hosts).toContain('a.example:443');
});

test('the settings that a registry depends on come along', () => {
  const yarn = 'unsafeHttpWhitelist:\n  - "a.example"\nhttpsCaFilePath: /certs/yarn.pem';
  const { files, hosts, certificates } = registriesOf(
    {
      '.npmrc': ['registry=https://$', '{NPM_HOST}/npm/'].join(''),
      '.yarnrc.yml': `${yarn}\nnpmAuthToken: canary\n`,
      '.config/uv/uv.toml': 'index-strategy = "unsafe-best-match"\n',
      '.cargo/config.toml': '[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "/usr/share/crates"\n',
    },
    { NPM_HOST: 'npm.example' },
  );
  expect(hosts).toContain('npm.example:443');
  expect(files['.yarnrc.yml']).toBe(yarn);
  expect(certificates).toContain('/certs/yarn.pem');
  expect(files['.config/uv/uv.toml']).toContain('unsafe-best-match');
  expect(files['.cargo/config.toml']).toContain('/usr/share/crates');
});

test('settings saved with a BOM and CRLF give the same', () => {
  const saved = Object.entries(settings).map(([path, text]) => [path, `\ufeff${text.replaceAll('\n', '\r\n')}`]);
  expect(registriesOf(Object.fromEntries(saved))).toEqual(registriesOf(settings));
});
