// The part of a makefile (or justfile) that one target depends on.
import { groupBy } from './pairing.ts';

export interface Makefile {
  path: string;
  text: string;
}

interface Entry {
  path: string;
  kind: 'rule' | 'variable';
  names: string[];
  lines: string[];
}

/** Special targets and variables that affect every recipe. */
const globalKeys = ['rule .IGNORE', 'rule .ONESHELL', 'variable SHELL', 'variable .SHELLFLAGS', 'variable MAKEFLAGS'];

/** The target's rule, its prerequisites' rules and the variables that they use; and their recipes, as commands. */
export function targetOf(files: Makefile[], target: string | undefined): { entries: Entry[]; commands: string } {
  const all = files.flatMap(entriesOf);
  const uses = all.flatMap((entry) => entry.names.map((name) => ({ key: `${entry.kind} ${name}`, entry })));
  const byKey = groupBy(uses, ({ key }) => key);
  const firstValue = (name: string) => byKey.get(`variable ${name}`)?.[0]?.entry.lines[0]?.replace(/^[^=]*=\s*/, '');
  const firstRule = all.find(({ kind, names }) => kind === 'rule' && !/^\.|%/.test(names[0] ?? ''))?.names[0];
  const goal = `rule ${target ?? firstValue('.DEFAULT_GOAL') ?? firstRule}`;
  if (!byKey.has(goal)) return { entries: [], commands: '' };

  // Iterating a Set also visits items added during the loop, so this visits each dependency of the goal once.
  const keys = new Set([goal, ...globalKeys]);
  const entries = new Set<Entry>();
  for (const key of keys) {
    for (const { entry } of byKey.get(key) ?? []) {
      if (entries.has(entry)) continue;
      entries.add(entry);
      for (const [, name] of entry.lines.join('\n').matchAll(variable)) keys.add(`variable ${name}`);
      if (entry.kind === 'rule') for (const name of wordsAfterColon(entry)) keys.add(`rule ${name}`);
    }
  }
  const expand = (line: string) => line.replace(variable, (use, name) => firstValue(name)?.slice(0, 200) ?? use);
  const recipes = [...entries].flatMap(({ kind, lines }) => (kind === 'rule' ? lines.slice(1) : []));
  return { entries: [...entries], commands: recipes.map((line) => expand(line.replace(/^[-@+]+/, ''))).join('\n') };
}

export function includesOf(text: string): string[] {
  return [...text.matchAll(/^-?include (.*)/gm)].flatMap(([, paths = '']) => paths.trim().split(/\s+/));
}

const variable = /(?:\$[({]|\{\{ ?)([\w.-]{1,80}) ?(?:\}\}|[)}])/g;

const wordsAfterColon = ({ lines: [head = ''] }: Entry) => head.slice(head.indexOf(':') + 1).split(/\s+/);

function entriesOf({ path, text }: Makefile): Entry[] {
  const entries: Entry[] = [];
  for (const line of text.replaceAll('\\\n', ' ').split('\n')) {
    if (/^\s*(?:#|$)/.test(line)) continue;
    const assigned = /^ *(?:(?:export|override) +)?([\w.-]+) *[:?+!]{0,2}=|^define +([\w.-]+)/.exec(line);
    const last = entries.at(-1);
    const inRecipe = /^\t/.test(line) || (/^ /.test(line) && (!assigned || /justfile$/i.test(path)));
    if (inRecipe) last?.lines.push(line.trim());
    else if (assigned)
      entries.push({ path, kind: 'variable', names: [assigned[1] ?? assigned[2] ?? ''], lines: [line] });
    else if (line.includes(':')) {
      const [head = '', ...recipe] = line.split(';');
      entries.push({
        path,
        kind: 'rule',
        names: head.slice(0, head.indexOf(':')).trim().split(/\s+/),
        lines: [head.replace(/#.*/, ''), ...recipe],
      });
    }
  }
  return entries;
}
