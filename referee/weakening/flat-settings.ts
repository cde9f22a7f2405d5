// Reads a settings file as a flat list of values, each with the keys that lead to it. One lenient reader serves JSON,
// YAML, TOML, INI, XML and settings that are programs, such as `eslint.config.js`, which no parser could evaluate.

export interface Setting {
  keys: string[];
  value: string;
}

const TOKEN =
  /(?<comment>(?<!\S)(?:#|\/\/).*|(?<!\S)\/\*\s[\s\S]*?(?:\*\/|(?![\s\S])))|(?<line>\n[ \t]*(?:- )?)|(?<bracket>[{}[\](),])|(?<word>"[^"\n]*"|'[^'\n]*'|[^\s"'{}[\](),:=]+)(?<isKey>[ \t]*[:=])?/g;
const SECTION = /^\[+([^\]\n]*)\]+[ \t]*(?:#.*)?$/m;
const MAX_DEPTH = 40;

export function flatSettings(path: string, text: string): Setting[] {
  if (/^\s*</.test(text)) return settingsIn(xmlAsBrackets(text), []);
  if (/\.(?:jsonc?|[cm]?[jt]s|ya?ml)$/.test(path)) return settingsIn(text, []);
  const [first = '', ...rest] = text.split(SECTION);
  return [
    ...settingsIn(first, []),
    ...rest.flatMap((part, index) => (index % 2 ? settingsIn(part, rest[index - 1]?.split(/[.:]/) ?? []) : [])),
  ];
}

function xmlAsBrackets(xml: string): string {
  return xml
    .replace(/<!--[\s\S]*?(?:-->|$)|<[?!][^<>]*>/g, '')
    .replace(/<\/[^<>]*>/g, '},')
    .replace(
      /<([\w.:-]+)(\s[^<>]*?)?(\/?)>/g,
      (_, name, attributes = '', end) => `${name}: {${attributes},${end && '},'}`,
    )
    .replaceAll(';', ',');
}

function settingsIn(text: string, section: string[]): Setting[] {
  const settings: Setting[] = [];
  // An entry with no key is an open bracket. Outside brackets, a key holds for the lines that are indented below it.
  const stack: { key?: string; indent: number }[] = [];
  let [indent, brackets] = [0, 0];
  const dropKeys = (from = 0): void => {
    while (stack.at(-1)?.key !== undefined && (stack.at(-1)?.indent ?? 0) >= from) stack.pop();
  };
  for (const { groups: { line, bracket, word, isKey } = {} } of text.matchAll(TOKEN)) {
    const value = word?.replace(/^["']|["']$/g, '');
    if (line) indent = line.length - 1;
    else if (bracket === ',') {
      if (brackets > 0) dropKeys();
    } else if (bracket && '{[('.includes(bracket)) {
      brackets++;
      stack.push({ indent });
    } else if (bracket && brackets > 0) {
      brackets--;
      dropKeys();
      stack.pop();
    } else if (value !== undefined && isKey) {
      dropKeys(brackets > 0 ? 0 : indent);
      stack.push({ key: value, indent });
    } else if (value !== undefined) {
      settings.push({ keys: [...section, ...stack.slice(0, MAX_DEPTH).flatMap(({ key }) => key ?? [])], value });
    }
  }
  return settings;
}
