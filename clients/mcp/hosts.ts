// What each host does to a tool's result before its model sees it.
export interface Host {
  /** A size below that at which the host truncates a result, or replaces it with a file's name. */
  outputBytes: number;
  /** If false, the host gives its model only the structured content, which must then hold the text too. */
  passesText: boolean;
  /** It gives its model a move as plain text only if there is no structured content, and would otherwise send JSON. */
  playsInText?: true;
  /** Copilot drops pictures silently for a model on the user's own key, and OpenClaw gives its model their base64. */
  pictures?: 'uncertain' | 'none';
  /** It calls the tools through `hubo mcp TOOL`. */
  isShell?: true;
}

const HOSTS: [name: RegExp, Host][] = [
  [/claude-code/i, { outputBytes: 24_000, passesText: false, playsInText: true }],
  [/claude/i, { outputBytes: 24_000, passesText: false }],
  [/codex/i, { outputBytes: 9000, passesText: false }],
  [/copilot/i, { outputBytes: 9000, passesText: true, pictures: 'uncertain' }],
  [/gemini/i, { outputBytes: 24_000, passesText: true }],
  [/openclaw/i, { outputBytes: 7000, passesText: true, pictures: 'none' }],
  [/opencode/i, { outputBytes: 24_000, passesText: false }],
  [/hubo-shell/, { outputBytes: 9000, passesText: true, pictures: 'none', isShell: true }],
];
const ANY_OTHER: Host = { outputBytes: Number.POSITIVE_INFINITY, passesText: false };

export function hostNamed(name: string): Host {
  return HOSTS.find(([pattern]) => pattern.test(name))?.[1] ?? ANY_OTHER;
}
