// Splits a shell command into its simple commands. It reads only the words, so variables are not followed.

export interface ShellStep {
  /** Without quotes, and without what only launches the program, such as `npx`, `sh` or `CI=1`. */
  words: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  /** Whether it reads the output of the step before it. */
  isPiped: boolean;
  /** As it was written. */
  text: string;
}

const HERE_DOCUMENT = /<<-?[ \t]*(['"]?)(\w+)\1(.*)\n(?:.*\n)*?\t*\2$/gm;
const TOKEN = /[\d&]?>[>&|]?|<+|\|\||[;&|()\n]|#.*|(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\.|[^\s;&|()<>'"\\])+/g;
const LAUNCHER =
  /^(?:\w+=.*|-.*|\d+[smh]?|[!{}]|if|then|else|fi|do|done|env|exec|time|timeout|nice|npx|uv|poetry|pipenv|bundle|run|(?:ba|z)?sh)$/s;

export function stepsOf(command: string): ShellStep[] {
  const steps: ShellStep[] = [];
  let tokens: string[] = [];
  let isPiped = false;
  const script = command.replace(HERE_DOCUMENT, '$3').replaceAll('\\\n', ' ');
  for (const token of [...(script.match(TOKEN) ?? []), ';']) {
    if (/^(?:[;&|()\n]|\|\|)$/.test(token)) {
      if (tokens.length) steps.push(stepOf(tokens, isPiped));
      tokens = [];
      isPiped = token === '|';
    } else if (!token.startsWith('#')) tokens.push(token);
  }
  return steps;
}

function stepOf(tokens: string[], isPiped: boolean): ShellStep {
  const words: string[] = [];
  const outputs: string[] = [];
  for (const [at, token] of tokens.entries()) {
    const before = tokens[at - 1] ?? '';
    const word = token.replace(/['"]/g, '').replace(/^\.\/|^@/, '');
    if (/^[\d&]?>[>|]?$/.test(before)) outputs.push(word);
    else if (!/^[\d&]?[<>]/.test(token) && !/^[\d&]?[<>]/.test(before)) words.push(word);
  }
  const first = words.findIndex((word) => !LAUNCHER.test(word));
  const program = (first < 0 ? [] : words.slice(first)).map((word, at) => (at ? word : word.replace(/^.*bin\//, '')));
  const isModule = /^python[\d.]*$/.test(program[0] ?? '') && program[1] === '-m';
  return {
    words: program.slice(isModule ? 2 : 0).filter((word, at) => at !== 1 || word !== 'run'),
    outputs: outputs.filter((path) => !/^\/(?:dev|tmp)\/|^\$\{?TMPDIR/.test(path)),
    isPiped,
    text: tokens.join(' '),
  };
}
