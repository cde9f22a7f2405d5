// Rewrites a command so that a pipeline fails when any of its commands does, unless that command's reader closed early.
// Bash's `pipefail` cannot make that exception: it fails `yes | head -1`. Only the command's own text is changed, so the
// scripts that it calls behave as they always do.
import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { type Command, forEachChild, type Pipeline, parse, type SyntaxNode, type Word } from 'unbash';
import { quote } from './quote.ts';

/** A program that lost its reader dies in a way that looks like any failure, so it may go on writing this much first. */
const DRAIN_BYTES = 8_000_000;
const DRAIN_MS = 20_000;
const DRAIN = `let left = ${DRAIN_BYTES}; setTimeout(process.exit, ${DRAIN_MS}, 1).unref(); process.stdin.on("data", (data) => (left -= data.length) < 0 && process.exit(1))`;

// `relay` stands between a writer and its reader, and fails only if it had to cut the writer off. All of this is one
// line, so that the shell's messages keep their line numbers.
const FUNCTIONS = [
  `__hubo_relay() { command -p cat 2>/dev/null || NODE_OPTIONS= ${quote(process.execPath)} -e ${quote(DRAIN)}; }`,
  `__hubo_writer() { set -- "\${PIPESTATUS[@]}"; [ "\${2:-0}" = 0 ] && exit "$1"; exit 0; }`,
  `__hubo_pipeline() { local all=("\${PIPESTATUS[@]}") one last=0; for one in "\${all[@]}"; do [ "$one" = 0 ] || last=$one; done; return "$last"; }`,
].join('; ');

/** These run the command that follows their options. */
const WRAPPERS = ['env', 'timeout', 'exec', 'command', 'nice', 'nohup', 'time', 'xargs', 'stdbuf'];

interface Edit {
  pos: number;
  end: number;
  text: string;
}

export function withStrictPipelines(source: string): string {
  const strict = rewrite(source);
  return strict ? strict.prelude + strict.body : source;
}

/** Nothing if there is nothing to change. */
function rewrite(source: string): { prelude: string; body: string } | undefined {
  const script = parse(source);
  // Bash reports a syntax error best. Should it accept the text after all, no failure may be missed.
  if (script.errors?.length) return source.includes('|') ? { prelude: 'set -o pipefail; ', body: source } : undefined;
  // `__hubo_pipeline` would replace the statuses that such a command reads.
  const readsStatuses = source.includes('PIPESTATUS');
  const edits: Edit[] = [];
  const insert = (pos: number, text: string) => edits.push({ pos, end: pos, text });

  function visit(node: SyntaxNode, isCondition: boolean): void {
    // The positions in a script with escaped backticks are not those of `source`.
    if (node.type === 'Script' && node.source !== undefined) return;
    if (node.type === 'Command') edits.push(...nestedShellEdits(node));
    if (node.type !== 'Pipeline' || node.commands.length < 2 || asksForAbsence(node, isCondition)) {
      forEachChild(node, (child) => visit(child, isCondition || ('clause' in node && node.clause === child)));
      return;
    }
    node.commands.forEach((command, index) => {
      const operator = node.operators[index];
      if (index === 0 && !readsStatuses) insert(command.pos, '{ ');
      if (operator) insert(command.pos, '( trap __hubo_writer EXIT; ');
      visit(command, false);
      if (operator) insert(command.end, ` ${operator} __hubo_relay )`);
      else if (!readsStatuses) insert(command.end, '; __hubo_pipeline; }');
    });
  }
  visit(script, false);
  if (!edits.length) return undefined;

  let [body, copied] = ['', 0];
  for (const { pos, end, text } of edits.sort((a, b) => a.pos - b.pos)) {
    body += source.slice(copied, pos) + text;
    copied = end;
  }
  return { prelude: `${FUNCTIONS}; ${readsStatuses ? 'set -o pipefail; ' : ''}`, body: body + source.slice(copied) };
}

/** In `! lint | grep error` and `if lint | grep error`, a failure of the pipeline is what lets the command pass. */
function asksForAbsence({ prefixes, commands }: Pipeline, isCondition: boolean): boolean {
  const last = commands.at(-1);
  const endsInSearch = last?.type === 'Command' && /^(?:[ef]?grep|rg)$/.test(last.name?.value ?? '');
  return prefixes.some(({ type }) => type === 'Negation') || (isCondition && endsInSearch);
}

/** For `sh -c SCRIPT` and `bash -c SCRIPT`. */
function nestedShellEdits({ name, args }: Command): Edit[] {
  if (!name) return [];
  const words = [name, ...args.filter((arg) => arg.type === 'Word')];
  const candidates = WRAPPERS.includes(basename(name.value)) ? words : [name];
  const shell = candidates.find(({ value }) => /^(?:\/(?:usr\/)?bin\/)?(?:ba)?sh$/.test(value));
  if (!shell) return [];
  const rest = words.slice(words.indexOf(shell) + 1);
  const flag = rest.findIndex(({ value }) => /^-[a-z]*c[a-z]*$/.test(value));
  const hasOnlyOptions = rest.slice(0, flag).every(({ value }) => /^(?:[-+].*|pipefail|errexit|nounset)$/.test(value));
  const script = flag >= 0 && hasOnlyOptions ? rest[flag + 1] : undefined;
  const text = script && strictWord(script);
  if (!script || !text) return [];
  const edit = { pos: script.pos, end: script.end, text };
  return shell.value.endsWith('bash') ? [edit] : [{ pos: shell.pos, end: shell.end, text: bashAsSh() }, edit];
}

function strictWord({ text, value, parts = [] }: Word): string | undefined {
  const pieces = parts.flatMap((part): { type: string }[] => (part.type === 'DoubleQuoted' ? [...part.parts] : [part]));
  if (pieces.every(({ type }) => ['Literal', 'SingleQuoted', 'AnsiCQuoted'].includes(type))) {
    const strict = rewrite(value);
    return strict && quote(strict.prelude + strict.body);
  }
  // The outer shell fills in the variables. What is inserted needs no escape between double quotes.
  const inner = /^"([^"\\`]*)"$/.exec(text)?.[1];
  const strict = inner && !/\$\(|\b(?:ba)?sh\s/.test(inner) ? rewrite(inner) : undefined;
  return strict && `${quote(strict.prelude)}"${strict.body}"`;
}

/** `sh` cannot tell the status of a pipeline's earlier commands. The `echo` of dash and of macOS reads escapes. */
function bashAsSh(): string {
  const readsEscapes = process.platform === 'darwin' || basename(realpathSync('/bin/sh')) === 'dash';
  return `bash --posix${readsEscapes ? ' -O xpg_echo' : ''}`;
}
