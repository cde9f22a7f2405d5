// The agents that Hubo can start, and how each is told to use no tool but the role's.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import type { Config } from '../../protocol/api/config.ts';
import { engineKinds, type KnownAgent } from '../../protocol/api/play.ts';
import { talkOverAcp } from './acp.ts';
import { talkToClaude, talkToCodex } from './headless.ts';
import type { Stage, Talk } from './process.ts';

export interface Program {
  /** What must be on PATH. */
  file: string;
  /** The command with which the user logs in. */
  login: string | null;
  start(stage: Stage): Promise<Talk>;
}

const KNOWN: Record<KnownAgent, Omit<Program, 'file'>> = {
  claude: { login: 'claude auth login', start: talkToClaude },
  codex: { login: 'codex login', start: talkToCodex },
  copilot: {
    login: 'copilot login',
    start(stage) {
      const { name, command, args, env } = stage.server;
      // Its ACP mode takes only remote servers with a session. This one inherits its variables.
      const servers = JSON.stringify({ mcpServers: { [name]: { type: 'local', command, args, tools: ['*'] } } });
      const tools = ['--available-tools', `${name}-hubo_play`, '--allow-tool', name, '--disable-builtin-mcps'];
      const options = ['--acp', '--additional-mcp-config', servers, ...tools, '--no-ask-user'];
      return talkOverAcp(['copilot', ...options], { ...stage, env: { ...stage.env, ...env } });
    },
  },
  gemini: {
    login: 'gemini',
    async start(stage) {
      const { name } = stage.server;
      const policy = join(stage.settings, 'policy.toml');
      // By its full name, since a rule with `mcpName` does not match in its ACP mode.
      const allow = `[[rule]]\ntoolName = "mcp_${name}_hubo_play"\ndecision = "allow"\npriority = 999\n`;
      await writeFile(policy, `${allow}[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n`);
      const options = ['--acp', '--skip-trust', '--policy', policy, '--allowed-mcp-server-names', name];
      return talkOverAcp(['gemini', ...options], stage);
    },
  },
  opencode: {
    login: 'opencode auth login',
    start(stage) {
      // An agent's own rules come after the user's, and the last rule that matches wins.
      const agent = { mode: 'primary', permission: { '*': 'deny', [`${stage.server.name}_hubo_play`]: 'allow' } };
      const OPENCODE_CONFIG_CONTENT = JSON.stringify({ default_agent: 'hubo-player', agent: { 'hubo-player': agent } });
      return talkOverAcp(['opencode', 'acp'], { ...stage, env: { ...stage.env, OPENCODE_CONFIG_CONTENT } });
    },
  },
};

/** For an engine of the kind `started`. */
export function programOf({ agents }: Config, engine: string): Program {
  const own = Object.hasOwn(agents, engine) ? agents[engine] : undefined;
  if (!own) return { file: engine, ...KNOWN[engine as KnownAgent] };
  const { command, login = null } = own;
  return { file: command[0] ?? '', login, start: (stage) => talkOverAcp(command, stage) };
}

export async function isInstalled({ file }: Program): Promise<boolean> {
  return (await which(file, { nothrow: true })) !== null;
}

/** It only looks for their files, and runs none. */
export async function agentsOnPath(config: Config): Promise<string[]> {
  const names = [...engineKinds(config)].flatMap(([name, kind]) => (kind === 'started' ? [name] : []));
  const found = await Promise.all(names.map((name) => isInstalled(programOf(config, name))));
  return names.filter((_, at) => found[at]);
}
