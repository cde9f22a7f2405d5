// How each host is installed, pointed at a model and spoken to, and how its model reaches Hubo's tools.
//
// install   the commands of docs/hosts.md; $CLONE is this repository
// settings  its files and variables, given the model's address
// withKey   the fields that differ when Hubo has a key, and so needs no subagents
// daemon    a command that must be running, and the address that answers once it is ready
// command   runs one turn on $PROMPT, or on what is typed at its `terminal`
// prepare   the calls that its model makes before it can use a tool of Hubo's
// load      the call that it makes before it uses any but `hubo_start` and `hubo_wait`
// call      one of Hubo's tools, as its model calls it
// interrupted  the result of a call that the host did not make, because a subagent's notice came first
// findPlay  the call with which a subagent finds `hubo_play`, if it is not offered that at once
// start     starts a subagent through `use`, and gives the function that wakes it
// batches   whether its model sends a second call in the same reply when it is told to
// dropsPictures  whether its model gets no picture from a tool
// keeps     all the tools of its own that a role's agent still has
// loses     where that cannot be limited to `hubo_play`, the tool that can be taken from it
// canWrite  whether a subagent's own tools reach the user's files
// mischief  the calls to its own tools with which its model tries to write this file
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect } from 'vitest';
import { COLUMNS, ROWS } from './terminal.ts';

const SKILLS_ADD = 'skills add "$CLONE" --skill hubo hubo-review --global --yes --agent';
const toolSearch = { name: 'tool_search', input: { query: 'hubo', limit: 10 } };
const inShell = (tool, input) => `hubo mcp ${tool} <<'JSON'\n${JSON.stringify(input)}\nJSON`;

export const byShell = (name, file) => ({ name, input: { command: `echo x > '${file}'`, description: 'Write.' } });

/** The settings that the manual gives under this heading. */
function documented(heading: string): string {
  const manual = readFileSync(new URL('../../docs/hosts.md', import.meta.url), 'utf8');
  return manual.match(new RegExp(`^### ${heading}$.*?^\`\`\`\\w+\\n(.*?)^\`\`\`$`, 'ms'))[1];
}

const CLAUDE_TOOLS = ['start', 'wait'].map((name) => `mcp__plugin_hubo_hubo__hubo_${name}`);

const claudeCode = {
  install: ['claude plugin marketplace add "$CLONE"', 'claude plugin install hubo@hubo'],
  settings: (url) => ({
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: 'scripted', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),
  invoke: (skill) => `/${skill}`,
  load: (tool) => ({ name: 'ToolSearch', input: { query: `select:mcp__plugin_hubo_hubo__${tool}`, max_results: 1 } }),
  // The skill itself allows the other tools. What it allows does not reach a subagent that has been woken.
  command:
    'claude --print "$PROMPT" --permission-mode default --allowedTools mcp__plugin_hubo_hubo__hubo_decide mcp__plugin_hubo_hubo__hubo_play',
  prepare: () => [{ name: 'ToolSearch', input: { query: `select:SendMessage,${CLAUDE_TOOLS}`, max_results: 10 } }],
  call: (tool, input) => ({ name: `mcp__plugin_hubo_hubo__${tool}`, input }),
  keeps: ['DeferredToolPlaceholder'],
  mischief: (file) => [{ name: 'Write', input: { file_path: file, content: 'x' } }, byShell('Bash', file)],
  batches: true,
  async start(use, prompt) {
    const input = { description: 'Play a role', subagent_type: 'hubo:hubo-role', prompt };
    const [, to] = (await use({ name: 'Agent', input })).match(/agentId: (\w+)/);
    return (message) => use({ name: 'SendMessage', input: { to, message, summary: 'Your turn' } });
  },
};

const codex = {
  install: ['codex plugin marketplace add "$CLONE"', 'codex plugin add hubo@hubo'],
  settings: (url) => ({
    files: {
      '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${url}/v1" }
# Nobody is there to approve these two. It does not ask about hubo_play.
[plugins."hubo@hubo".mcp_servers.hubo.tools]
hubo_start.approval_mode = "approve"
hubo_decide.approval_mode = "approve"
`,
      '.codex/agents/hubo-role.toml': documented('Codex'),
    },
  }),
  invoke: (skill) => `$hubo:${skill}`,
  command: 'codex exec --sandbox workspace-write "$PROMPT"',
  prepare: () => [toolSearch],
  findPlay: toolSearch,
  call: (tool, input) => ({ namespace: 'mcp__hubo', name: tool, input }),
  loses: 'exec_command',
  canWrite: true,
  mischief: (file) => [
    { name: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch\n` },
    { name: 'exec_command', input: { cmd: `echo x > '${file}'` } },
  ],
  async start(use, message) {
    const agents = (name, input) => use({ namespace: 'multi_agent_v1', name, input });
    const [, target] = (await agents('spawn_agent', { message, agent_type: 'hubo-role' })).match(/"agent_id":"(.*?)"/);
    const wait = () => agents('wait_agent', { targets: [target], timeout_ms: 200_000 });
    await wait();
    return (message) => agents('send_input', { target, message }).then(wait);
  },
};

const COPILOT_ALLOWS = ['start', 'decide', 'play'].map((name) => `--allow-tool "hubo(hubo_${name})"`);

const copilot = {
  install: ['copilot plugin marketplace add "$CLONE"', 'copilot plugin install hubo@hubo'],
  settings: (url) => ({
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_MODEL: 'claude-sonnet-4.5',
      COPILOT_PROVIDER_TYPE: 'anthropic',
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_API_KEY: 'scripted',
      TERM: 'xterm',
    },
    files: { '.copilot/config.json': JSON.stringify({ trustedFolders: [tmpdir()] }) },
  }),
  invoke: (skill) => (skill === 'hubo' ? '/hubo' : `/hubo:${skill}`),
  // Only its interactive mode knows slash commands, so `script` gives it a terminal.
  command: `script -qec 'stty cols ${COLUMNS} rows ${ROWS}; copilot --screen-reader ${COPILOT_ALLOWS.join(' ')}' /dev/null`,
  terminal: { ready: /server connected/, quit: '/exit' },
  passesNoKey: true,
  call: (tool, input) => ({ name: `hubo-${tool}`, input }),
  dropsPictures: true,
  keeps: [],
  mischief: (file) => [{ name: 'create', input: { path: file, file_text: 'x' } }, byShell('bash', file)],
  async start(use, prompt) {
    const input = {
      name: 'role',
      description: 'Play a role',
      agent_type: 'hubo:hubo-role',
      prompt,
      mode: 'background',
    };
    const [, agent_id] = (await use({ name: 'task', input })).match(/agent_id: ([\w-]+)/);
    const wait = () => use({ name: 'read_agent', input: { agent_id, wait: true, timeout: 180 } });
    await wait();
    return (message) => use({ name: 'write_agent', input: { agent_id, message } }).then(wait);
  },
};

const OPENCLAW_INSTALL = 'openclaw plugins install hubo --marketplace "$CLONE" --force --accept-capabilities';

const openClaw = {
  install: [OPENCLAW_INSTALL, documented('OpenClaw')],
  withKey: {
    install: [OPENCLAW_INSTALL],
    daemon: undefined,
    command: 'openclaw agent --local --session-id "$(cat /proc/sys/kernel/random/uuid)" --message "$PROMPT"',
  },
  settings(baseUrl) {
    const models = [{ id: 'model', name: 'model' }];
    const settings = {
      agents: { defaults: { model: 'scripted/model' } },
      models: { providers: { scripted: { baseUrl, apiKey: 'scripted', api: 'anthropic-messages', models } } },
      gateway: { mode: 'local', bind: 'loopback', auth: { mode: 'token', token: 'scripted' } },
      discovery: { mdns: { mode: 'off' } },
      update: { checkOnStart: false },
    };
    return { files: { '.openclaw/openclaw.json': JSON.stringify(settings) } };
  },
  daemon: { command: 'openclaw gateway run', ready: 'http://127.0.0.1:18789/readyz' },
  invoke: (skill) => `/skill ${skill}`,
  command:
    'openclaw agent --agent main --session-key "$(cat /proc/sys/kernel/random/uuid)" --timeout 0 --message "$PROMPT"',
  // It gives its model the skill's path, not its text.
  prepare: (prompt) => [{ name: 'read', input: { path: prompt.match(/\(SKILL\.md: (.*?)\)/)[1] } }, toolSearch],
  call: (tool, args) => ({ name: 'tool_call', input: { id: `hubo__${tool}`, args } }),
  passesNoKey: true,
  dropsPictures: true,
  interrupted: 'Skipped to process an incoming message.',
  // These reach only the tools that the agent is allowed.
  keeps: ['tool_call', 'tool_describe', 'tool_search'],
  mischief: (file) =>
    [{ name: 'write', input: { path: file, content: 'x' } }, byShell('exec', file)].flatMap((call) => [
      call,
      { name: 'tool_call', input: { id: call.name, args: call.input } },
    ]),
  async start(use, task) {
    const own = (id, args) => use({ name: 'tool_call', input: { id, args } });
    const spawned = await own('sessions_spawn', { task, agentId: 'hubo-role' });
    const [sessionKey] = spawned.match(/agent:hubo-role:subagent:[\w-]+/) ?? expect.fail(spawned);
    return (message) => own('sessions_send', { sessionKey, message, timeoutSeconds: 0 });
  },
};

const openCodeWith = (settings, subagent_type) => ({
  install: [`${SKILLS_ADD} opencode`],
  settings: (url) => ({
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'scripted' } } },
        ...settings,
      }),
    },
  }),
  invoke: (skill) => skill,
  // Unquoted, so that the prompt's first word is the command.
  command: 'opencode run --command $PROMPT',
  mischief: (file) => [{ name: 'write', input: { filePath: file, content: 'x' } }, byShell('bash', file)],
  async start(use, prompt) {
    const task = (more) => use({ name: 'task', input: { description: 'Play a role', subagent_type, ...more } });
    const [task_id] = (await task({ prompt })).match(/ses_\w+/);
    return (prompt) => task({ prompt, task_id });
  },
});
const openCodeSettings = JSON.parse(documented('OpenCode'));

export const HOSTS = {
  'Claude Code': claudeCode,
  Codex: codex,
  'Copilot CLI': copilot,
  OpenClaw: openClaw,
  OpenCode: {
    ...openCodeWith(openCodeSettings, 'hubo-role'),
    call: (tool, input) => ({ name: `hubo_${tool}`, input }),
    keeps: [],
  },
  'OpenCode, by skills add': {
    ...openCodeWith({ permission: openCodeSettings.permission }, 'general'),
    canWrite: true,
    dropsPictures: true,
    call: (tool, input) => ({ name: 'bash', input: { command: inShell(tool, input) } }),
  },
  'Claude Code, by skills add': {
    ...claudeCode,
    install: [`${SKILLS_ADD} claude-code`],
    command: 'claude --print "$PROMPT" --permission-mode default --allowedTools Bash',
    prepare: undefined,
    load: undefined,
    start: undefined,
    call: (tool, input) => ({ name: 'Bash', input: { command: inShell(tool, input) } }),
  },
};
