// Talks to the agents that do not speak the Agent Client Protocol. Each prompt is one run, which resumes the last.
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { AgentFailed, launch, type Running, type Stage, type Talk, tailOf } from './process.ts';

/** Those that give Codex a tool, or run a program. It ignores a name that it does not know. */
const CODEX_FEATURES = [
  ...['shell_tool', 'unified_exec', 'view_image', 'multi_agent', 'apps', 'plugins', 'hooks', 'goals', 'sleep_tool'],
  ...['browser_use', 'browser_use_external', 'computer_use', 'image_generation', 'tool_suggest', 'worktrees'],
];

export async function talkToClaude(stage: Stage): Promise<Talk> {
  const { name, command, args, env } = stage.server;
  const id = randomUUID();
  const options = [
    ...['--print', '--tools', '', '--disable-slash-commands', '--permission-mode', 'dontAsk'],
    ...['--strict-mcp-config', '--mcp-config', JSON.stringify({ mcpServers: { [name]: { command, args } } })],
    ...['--allowedTools', `mcp__${name}__hubo_play`],
  ];
  // The server inherits its variables, so the key is in no command line.
  const withKey = { ...stage, env: { ...stage.env, ...env } };
  let hasRun = false;
  return async (prompt) => {
    let said = '';
    const session = [hasRun ? '--resume' : '--session-id', id];
    hasRun = true;
    const { succeeded, errors } = await run(['claude', ...options, ...session], withKey, prompt, (line) => {
      said = tailOf(`${said}\n${line}`).trim();
    });
    if (!succeeded) throw new AgentFailed(said || errors);
    return said;
  };
}

const codexEvent = z.object({
  thread_id: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
});

export async function talkToCodex(stage: Stage): Promise<Talk> {
  const { name, command, args, env } = stage.server;
  const features = CODEX_FEATURES.map((feature) => `features.${feature}=false`);
  const server = { command, args, env_vars: Object.keys(env), required: true, default_tools_approval_mode: 'approve' };
  const settings = [
    ...['sandbox_mode="read-only"', 'approval_policy="never"', 'web_search="disabled"', ...features],
    ...(await codexServers(stage, features)).map((other) => `mcp_servers.${other}.enabled=false`),
    ...Object.entries({ ...server, enabled: true }).map(
      ([key, value]) => `mcp_servers.${name}.${key}=${JSON.stringify(value)}`,
    ),
  ];
  const options = ['exec', ...asOptions(settings), '--json', '--skip-git-repo-check'];
  const withKey = { ...stage, env: { ...stage.env, ...env } };
  let thread: string | undefined;
  return async (prompt) => {
    let [said, failure] = ['', ''];
    const resume = thread ? ['resume', thread] : [];
    const { succeeded, errors } = await run(['codex', ...options, ...resume, '-'], withKey, prompt, (line) => {
      const { thread_id, error, item } = codexEvent.safeParse(jsonOf(line)).data ?? {};
      thread ??= thread_id;
      failure = error?.message ?? failure;
      if (item?.type === 'agent_message') said = item.text ?? '';
    });
    if (!succeeded) throw new AgentFailed(tailOf(failure) || errors);
    return tailOf(said);
  };
}

/** The user's own MCP servers. Codex can turn them off only by name, or together with the user's choice of model. */
async function codexServers(stage: Stage, settings: string[]): Promise<string[]> {
  const lines: string[] = [];
  const command = ['codex', ...asOptions(settings), 'mcp', 'list', '--json'];
  const { errors } = await run(command, stage, '', (line) => lines.push(line));
  const servers = z.array(z.object({ name: z.string() })).safeParse(jsonOf(lines.join('\n'))).data;
  if (!servers) throw new AgentFailed(errors);
  return servers.map(({ name }) => name);
}

function asOptions(settings: string[]): string[] {
  return settings.flatMap((setting) => ['-c', setting]);
}

function run(command: string[], stage: Stage, input: string, onLine: (line: string) => void): Running['ended'] {
  const { child, ended } = launch(command, stage);
  createInterface({ input: child.stdout }).on('line', onLine);
  child.stdin.end(input);
  return ended;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
