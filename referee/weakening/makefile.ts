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
  /** The `ifdef` and similar lines that decide whether it, or a part of its recipe, counts. */
  conditions: string[];
}

interface Target {
  entries: Entry[];
  commands: string;
  /** The goals that make would no longer run if a file or folder had their name. */
  unguarded: string[];
}

/** Special targets and variables that affect every recipe. */
const globalKeys = ['rule .IGNORE', 'rule .ONESHELL', 'variable SHELL', 'variable .SHELLFLAGS', 'variable MAKEFLAGS'];
/** So does whatever is exported, whether or not a recipe names it. */
const EXPORTED = 'variable export';

/** The target's rule, its prerequisites' rules and the variables that they use; and their recipes, as commands. */
export function targetOf(files: Makefile[], target: string | undefined): Target {
  const all = files.flatMap(entriesOf);
  const uses = all.flatMap((entry) => entry.names.map((name) => ({ key: `${entry.kind} ${name}`, entry })));
  const byKey = groupBy(uses, ({ key }) => key);
  const firstValue = (name: string) => byKey.get(`variable ${name}`)?.[0]?.entry.lines[0]?.replace(/^[^=]*=\s*/, '');
  const firstRule = all.find(({ kind, names }) => kind === 'rule' && !/^\.|%/.test(names[0] ?? ''))?.names[0];
  const goal = `rule ${target ?? firstValue('.DEFAULT_GOAL') ?? firstRule}`;
  const patterns = uses.filter(({ key }) => /^rule .*%/.test(key));
  const definitions = (key: string) => [...(byKey.get(key) ?? []), ...patterns.filter((use) => fits(key, use.key))];
  if (definitions(goal).length === 0) return { entries: [], commands: '', unguarded: [] };
  const expand = (line: string) =>
    line
      .replace(variable, (use, name) => firstValue(name)?.slice(0, 200) ?? use)
      .replace(/\$\(wildcard ([^()]{1,200})\)/g, '$1');
  const prerequisites = ({ lines: [head = ''] }: Entry) =>
    expand(head.slice(head.indexOf(':') + 1)).match(/\S+/g) ?? [];

  // Iterating a Set also visits items added during the loop, so this visits each dependency of the goal once.
  const keys = new Set([goal, ...globalKeys, EXPORTED]);
  const entries = new Set<Entry>();
  for (const key of keys) {
    for (const { entry } of definitions(key)) {
      if (entries.has(entry)) continue;
      entries.add(entry);
      for (const [, name] of [...entry.lines, ...entry.conditions].join('\n').matchAll(variable))
        keys.add(`variable ${name}`);
      if (entry.kind === 'rule') for (const name of prerequisites(entry)) keys.add(`rule ${name}`);
    }
  }
  const phony = new Set(byKey.get('rule .PHONY')?.flatMap(({ entry }) => prerequisites(entry)));
  const unguarded = [...entries]
    .filter((entry) => entry.kind === 'rule' && entry.lines.length > 1 && prerequisites(entry).length === 0)
    .flatMap(({ names }) => names.filter((name) => keys.has(`rule ${name}`) && !phony.has(name)));
  const recipes = [...entries].flatMap(({ kind, lines }) => (kind === 'rule' ? lines.slice(1) : []));
  const commands = recipes.map((line) => expand(line.replace(/^[-@+]+/, ''))).join('\n');
  return { entries: [...entries], commands, unguarded };
}

/** Whether a pattern such as `test-%` stands for this name. One that stands for any name says nothing. */
function fits(key: string, pattern: string): boolean {
  const [start = '', end = ''] = pattern.split('%');
  return pattern !== 'rule %' && key.startsWith(start) && key.endsWith(end);
}

export function includesOf(text: string): string[] {
  return [...text.matchAll(/^-?include (.*)/gm)].flatMap(([, paths = '']) => paths.trim().split(/\s+/));
}

const variable = /(?:\$[({]|\{\{ ?)([\w.-]{1,80}) ?(?:\}\}|[)}])/g;

function entriesOf({ path, text }: Makefile): Entry[] {
  const entries: Entry[] = [];
  const open: string[] = [];
  for (const line of text.replaceAll('\\\n', ' ').split('\n')) {
    if (/^\s*(?:#|$)/.test(line)) continue;
    const directive = /^ *(ifn?(?:def|eq)|else|endif)(?![\w.:-])/.exec(line)?.[1];
    if (directive && !isJustfile(path)) {
      const last = directive.startsWith('if') ? '' : (open.pop() ?? '');
      if (directive !== 'endif') open.push(`${last} ${line}`.trim());
      continue;
    }
    const assigned = /^ *(?:(?:export|override) +)?([\w.-]+) *[:?+!]{0,2}=|^define +([\w.-]+)/.exec(line);
    const exported = /^ *(?:un)?export(?: |$)/.test(line);
    const last = entries.at(-1);
    const inRecipe = /^\t/.test(line) || (/^ /.test(line) && (!assigned || isJustfile(path)));
    const conditions = [...open];
    if (inRecipe) {
      last?.lines.push(line.trim());
      last?.conditions.push(...open.filter((condition) => !last.conditions.includes(condition)));
    } else if (assigned || exported) {
      const names = [assigned?.[1] ?? assigned?.[2] ?? [], exported ? 'export' : []].flat();
      entries.push({ path, kind: 'variable', names, lines: [line], conditions });
    } else if (line.includes(':')) {
      const [head = '', ...recipe] = line.split(';');
      entries.push({
        path,
        kind: 'rule',
        names: head.slice(0, head.indexOf(':')).trim().split(/\s+/),
        lines: [head.replace(/#.*/, ''), ...recipe],
        conditions,
      });
    }
  }
  return entries;
}

export const isJustfile = (path: string): boolean => /justfile$/i.test(path);
