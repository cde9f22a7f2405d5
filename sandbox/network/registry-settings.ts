// Copies of the user's settings files that hold their registries and nothing else.
import { dirname, join } from 'node:path';
import { parse, stringify, type TomlTable, type TomlValue } from 'smol-toml';
import { configFolder, fromHome, readSettings, type User } from '../user.ts';

const PIP_KEYS = /^(?:(?:extra-)?index-url|find-links|trusted-host|cert)$/;
/** Bun's scopes have names of the user's choice, and each is an address or a table with a `url`. */
const BUN_KEYS = /^install\.(?:registry|scopes\.[^.]+)(?:\.url)?$/;
const UV_KEYS =
  /(?:^|\.)(?:(?:extra-)?index-url|url|name|default|explicit|format|native-tls|system-certs|index-strategy|find-links|allow-insecure-host)$/;
const CARGO_KEYS =
  /^(?:source|registries|registry|http)\.(?:.+\.)?(?:(?:local-)?registry|directory|replace-with|index|protocol|default|cainfo)$/;

/** By path in a command's home. */
export function settingsFiles(user: User): Record<string, string> {
  const { env } = user;
  const inHome = (path: string) => fromHome(user, path);
  const xdg = fromHome(user, env.XDG_CONFIG_HOME || '.config');
  const cargo = fromHome(user, env.CARGO_HOME || '.cargo');
  const globalNpmrc = join(dirname(process.execPath), '../etc/npmrc');
  const npm = [globalNpmrc, inHome(env.NPM_CONFIG_USERCONFIG || '.npmrc')].map(readSettings).join('\n');
  // Only a variable that stands for the address or its host is filled in, since one in the path may be a token.
  const expanded = npm.replace(/(?<=registry\s*=\s*(?:https?:\/\/)?)\$\{(\w+)\}/g, (use, name) => env[name] ?? use);
  return {
    '.npmrc': keepLines(expanded, /^(?:(?:@[\w.-]+:)?registry|cafile|strict-ssl|legacy-peer-deps|ignore-scripts)\s*=/),
    '.yarnrc': keepLines(readSettings(inHome('.yarnrc')), /^"?(?:@[\w.-]+:)?registry"?\s/),
    '.bunfig.toml': keepTomlKeys(readFirst([join(xdg, '.bunfig.toml'), inHome('.bunfig.toml')]), BUN_KEYS),
    '.yarnrc.yml': yarnSettings(readSettings(inHome('.yarnrc.yml'))),
    '.config/pip/pip.conf': pipSettings(user),
    '.config/uv/uv.toml': keepTomlKeys(readSettings(join(xdg, 'uv/uv.toml')), UV_KEYS),
    '.cargo/config.toml': keepTomlKeys(readFirst([join(cargo, 'config'), join(cargo, 'config.toml')]), CARGO_KEYS),
    '.m2/settings.xml': readSettings(inHome('.m2/settings.xml')).replace(
      /<!--.*?-->|<(servers|proxies|properties|localRepository)\b[^>/]*>.*?<\/\1\s*>/gs,
      '',
    ),
  };
}

/** The registry of all packages, and those of scopes, which only their indentation tells apart. */
function yarnSettings(text: string): string {
  const general = text.match(/^(?:npmRegistryServer|httpsCaFilePath|unsafeHttpWhitelist):.*(?:\n *- .*)*/gm) ?? [];
  const block = /^npmScopes:.*((?:\n(?:[ \t#].*)?$)*)/m.exec(text)?.[1] ?? '';
  const scopes = [
    ...block.matchAll(/^( +)([\w"'.-]+): *(?:#.*)?\n(?:(?:\1 .*| *#.*)?\n)*?\1 +(npmRegistryServer:.*)/gm),
  ];
  const scoped = scopes.map(([, , name, server]) => `  ${name}:\n    ${server}`);
  return [general, scoped.length ? 'npmScopes:' : [], scoped].flat().join('\n');
}

/** pip reads all its files, and a later one wins key by key. It refuses a file that has a section or a key twice. */
function pipSettings(user: User): string {
  const { PIP_CONFIG_FILE: named, XDG_CONFIG_HOME: xdg } = user.env;
  const own = ['.pip', join(xdg || '.config', 'pip'), configFolder(user, 'pip')];
  const files = readSettings(named) ? [named] : own.map((folder) => fromHome(user, folder, 'pip.conf'));
  const text = ['/etc/xdg/pip/pip.conf', '/etc/pip.conf', ...files].map(readSettings).join('\n');
  // A value goes on in the lines that are indented deeper than its key.
  const entries = /^([ \t]*)(?:(\[.*\])|([\w-]+)[ \t]*[=:](.*(?:\n+\1[ \t]+\S.*)*))/gm;
  const sections: Record<string, Record<string, string>> = {};
  let section: Record<string, string> = {};
  for (const [, , title, name = '', value = ''] of text.replace(/^[ \t]*[#;].*/gm, '').matchAll(entries)) {
    const key = name.toLowerCase().replaceAll('_', '-');
    if (title) section = sections[title] ??= {};
    else if (PIP_KEYS.test(key)) section[key] = `${key} = ${value.trim().replace(/\s*\n\s*/g, ' ')}`;
  }
  return Object.entries(sections)
    .flatMap(([title, lines]) => [title, ...Object.values(lines)])
    .join('\n');
}

function keepLines(text: string, pattern: RegExp): string {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter((line) => pattern.test(line)).join('\n');
}

/** `keys` is tried on each value's dotted path. A file that is no TOML is one that the user's tool refuses too. */
function keepTomlKeys(text: string, keys: RegExp): string {
  const isTable = (value: unknown): value is TomlTable =>
    typeof value === 'object' && !Array.isArray(value) && !(value instanceof Date);
  function kept(table: TomlTable, above: string): TomlTable {
    const entries = Object.entries(table).flatMap(([key, value]): [string, TomlValue][] => {
      const below = (one: TomlTable): TomlTable => kept(one, `${above}${key}.`);
      if (isTable(value)) {
        const inner = below(value);
        return Object.keys(inner).length ? [[key, inner]] : [];
      }
      if (Array.isArray(value) && value.length > 0 && value.every(isTable)) return [[key, value.map(below)]];
      return keys.test(above + key) ? [[key, value]] : [];
    });
    return Object.fromEntries(entries);
  }
  try {
    return stringify(kept(parse(text), ''));
  } catch {
    return '';
  }
}

function readFirst(paths: string[]): string {
  return paths.map(readSettings).find(Boolean) ?? '';
}
