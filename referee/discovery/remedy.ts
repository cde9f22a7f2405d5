// Guesses from a failed command's output what the project lacks in the sandbox.

import type { Remedy } from '../../protocol/repository/remedies.ts';

interface FailedRun {
  exitCode: number | null;
  output: string;
  timedOut?: boolean;
}

const NOT_FOUND_EXIT_CODE = 127;
const MAX_LINE_CHARACTERS = 500;
const VARIABLE = '([A-Z][A-Z\\d]*(?:_[A-Z\\d]+)+)';

const MISSING_PROGRAM = [
  /([^\s:]+): command not found$|: (?:line )?\d+: ([^\s:]+): not found$/,
  /^(?:\/usr\/bin\/)?env: .?([\w.+-]+).?: No such file or directory$/,
  /^make(?:\[\d+\])?: ([^\s:]+): No such file or directory$/,
  /exec: "([^"]+)": executable file not found|\bspawn (\S+) ENOENT/,
];
const WRONG_TOOLCHAIN = [
  /go\.(?:mod|work) requires go >=|requires rustc \d|ERR_PNPM_UNSUPPORTED_ENGINE|The engine "node" is incompatible/,
  /requires a different Python|is not supported by the project|No interpreter found for Python/,
  /invalid (?:target|source) release|release version \d+ not supported|Cannot find a Java installation/,
];
const MISSING_DEPENDENCY = [
  /No module named '?([\w.]+)|Cannot find (?:module|package) '([^'./][^']*)'|cannot load such file -- (\S+)/,
  /no matching package named `([^`]+)`|--offline was specified|No cached version|in offline mode/,
  /doesn't seem to have been installed|Couldn't find the node_modules state file/,
  /^go: downloading (\S+)|Could not resolve dependencies for project|or one of its dependencies could not be resolved/,
];
const MISSING_VARIABLE = [
  new RegExp(`KeyError: '${VARIABLE}'|\\b${VARIABLE}: (?:unbound variable|parameter (?:null or )?not set)`),
  new RegExp(
    `\\b${VARIABLE}\\W? (?:env(?:ironment)? var(?:iable)? )?(?:is |was )?(?:not (?:set|defined)|unset|missing|required|must be set)`,
  ),
  new RegExp(
    `(?:[Mm]issing|[Ss]et|\\b[Dd]efine)(?: the| required)*(?: env(?:ironment)?(?: var(?:iable)?)?)?:? \\W?${VARIABLE}\\b`,
  ),
];
const NEEDS_DOCKER = [/connect to the Docker daemon|valid Docker environment|docker\.sock/];
const NO_SERVER = /ECONNREFUSED|connection refused|connection to server on socket|dial unix \S+\.s\.PGSQL/i;
const PORT = /(?:(?:localhost|127\.0\.0\.1|::1\]?):|\bport[ =]|\.s\.PGSQL\.)(\d{2,5})\b/;
const NEEDS_NETWORK = [
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|[Nn]etwork is unreachable|[Cc]ould not resolve host|failure in name resolution/,
  /UnknownHostException|no such host|dial tcp: lookup |[Tt]unnel (?:connection )?failed|Unable to tunnel through proxy/,
];

/** Null if the command passed, or its output shows no more than failing tests. */
export function likelyRemedy({ exitCode, output, timedOut }: FailedRun): Remedy | null {
  if (exitCode === 0 && !timedOut) return null;
  const lines = output.split('\n').map((line) => line.slice(0, MAX_LINE_CHARACTERS));
  // Causes come before their effects: a missing package, for one, makes a tool try the network.
  const program = find(lines, MISSING_PROGRAM);
  if (program?.name === 'docker' || find(lines, NEEDS_DOCKER)) return { kind: 'needs_docker' };
  if (program || exitCode === NOT_FOUND_EXIT_CODE) return { kind: 'missing_program', program: program?.name ?? null };
  if (find(lines, WRONG_TOOLCHAIN)) return { kind: 'wrong_toolchain' };
  const dependency = find(lines, MISSING_DEPENDENCY);
  if (dependency) return { kind: 'missing_dependency', name: dependency.name };
  if (find(lines, NEEDS_NETWORK)) return { kind: 'needs_network' };
  const refused = lines.filter((line) => NO_SERVER.test(line));
  if (refused.length) return { kind: 'missing_server', port: Number(find(refused, [PORT])?.name) || null };
  // JavaScript says the same of a constant that the code lacks, and a warning is not why a command failed.
  const variable = find(
    lines.filter((line) => !/ReferenceError|^\W*warn/i.test(line)),
    MISSING_VARIABLE,
  )?.name;
  if (variable) return { kind: 'missing_variable', name: variable };
  return timedOut ? { kind: 'timed_out' } : null;
}

/** The first line that matches, with what its pattern captured. */
function find(lines: string[], patterns: RegExp[]): { name: string | null } | undefined {
  for (const line of lines) {
    const match = patterns.map((pattern) => pattern.exec(line)).find(Boolean);
    if (match) return { name: match.slice(1).find(Boolean) ?? null };
  }
  return undefined;
}
