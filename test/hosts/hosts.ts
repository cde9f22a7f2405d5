// How each host is installed, pointed at a model and spoken to, and how its model reaches Hubo's tools.
//
// install   the commands of docs/hosts.md; $CLONE is this repository
// settings  its files and variables, given the model's address
// command   runs one turn on $PROMPT, or on what is typed at its `terminal`
// prepare   the calls that its model makes before it can use a tool of Hubo's
// load      the call that it makes before it uses any but `hubo_start` and `hubo_wait`
// call      one of Hubo's tools, as its model calls it
// findPlay  the call with which a subagent finds `hubo_play`, if it is not offered that at once
// start     starts a subagent through `use`, and gives the function that wakes it
// batches   whether its model sends a second call in the same reply when it is told to
// limits    whether a subagent has no tool but `hubo_play`

const SKILLS_ADD = 'skills add "$CLONE" --skill hubo hubo-review --global --yes --agent';
const toolSearch = { name: 'tool_search', input: { query: 'hubo', limit: 10 } };
const inShell = (tool, input) => `hubo mcp ${tool} <<'JSON'\n${JSON.stringify(input)}\nJSON`;

const CLAUDE_TOOLS = ['start', 'wait'].map((name) => `mcp__plugin_hubo_hubo__hubo_${name}`);

const claudeCode = {
  install: ['claude plugin marketplace add "$CLONE"', 'claude plugin install hubo@hubo'],
  settings: (url) => ({ env: { ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } }),
  invoke: (skill) => `/${skill}`,
  load: (tool) => ({ name: 'ToolSearch', input: { query: `select:mcp__plugin_hubo_hubo__${tool}`, max_results: 1 } }),
  // The skill itself allows the other tools. What it allows does not reach a subagent that has been woken.
  command:
    'claude --print "$PROMPT" --permission-mode default --allowedTools mcp__plugin_hubo_hubo__hubo_decide mcp__plugin_hubo_hubo__hubo_play',
  prepare: () => [{ name: 'ToolSearch', input: { query: `select:SendMessage,${CLAUDE_TOOLS}`, max_results: 10 } }],
  call: (tool, input) => ({ name: `mcp__plugin_hubo_hubo__${tool}`, input }),
  limits: true,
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
plugins."hubo@hubo".mcp_servers.hubo.default_tools_approval_mode = "approve"
`,
    },
  }),
  invoke: (skill) => `$hubo:${skill}`,
  command: 'codex exec "$PROMPT"',
  prepare: () => [toolSearch],
  findPlay: toolSearch,
  call: (tool, input) => ({ namespace: 'mcp__hubo', name: tool, input }),
  async start(use, message) {
    const agents = (name, input) => use({ namespace: 'multi_agent_v1', name, input });
    const [, target] = (await agents('spawn_agent', { message })).match(/"agent_id":"(.*?)"/);
    const wait = () => agents('wait_agent', { targets: [target], timeout_ms: 200_000 });
    await wait();
    return (message) => agents('send_input', { target, message }).then(wait);
  },
};

const copilot = {
  install: ['copilot plugin marketplace add "$CLONE"', 'copilot plugin install hubo@hubo'],
  settings: (url) => ({
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_ALLOW_ALL: 'true',
      COPILOT_MODEL: 'claude-sonnet-4.5',
      COPILOT_PROVIDER_TYPE: 'anthropic',
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_API_KEY: 'scripted',
      TERM: 'xterm',
    },
  }),
  invoke: (skill) => (skill === 'hubo' ? '/hubo' : `/hubo:${skill}`),
  // Only its interactive mode knows slash commands, so `script` gives it a terminal.
  command: `script -qec 'stty cols 200 rows 50; copilot --screen-reader --allow-tool hubo' /dev/null`,
  terminal: { ready: /\d skills.*server connected/s, quit: '/exit' },
  passesNoKey: true,
  call: (tool, input) => ({ name: `hubo-${tool}`, input }),
  limits: true,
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

const openClaw = {
  install: ['openclaw plugins install hubo --marketplace "$CLONE" --force --accept-capabilities'],
  settings: (baseUrl) => ({
    files: {
      '.openclaw/openclaw.json': JSON.stringify({
        agents: { defaults: { model: 'scripted/model' } },
        models: {
          providers: {
            scripted: {
              baseUrl,
              apiKey: 'scripted',
              api: 'anthropic-messages',
              models: [{ id: 'model', name: 'model' }],
            },
          },
        },
      }),
    },
  }),
  invoke: (skill) => `/skill ${skill}`,
  command: 'openclaw agent --local --session-id "$(cat /proc/sys/kernel/random/uuid)" --message "$PROMPT"',
  // It gives its model the skill's path, not its text.
  prepare: (prompt) => [{ name: 'read', input: { path: prompt.match(/\(SKILL\.md: (.*?)\)/)[1] } }, toolSearch],
  call: (tool, args) => ({ name: 'tool_call', input: { id: `hubo__${tool}`, args } }),
  passesNoKey: true,
};

const openCode = {
  install: [`${SKILLS_ADD} opencode`],
  settings: (url) => ({
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
        permission: { skill: { 'hubo*': 'deny' } },
      }),
    },
  }),
  invoke: (skill) => skill,
  // Unquoted, so that the prompt's first word is the command.
  command: 'opencode run --command $PROMPT',
  call: (tool, input) => ({ name: 'bash', input: { command: inShell(tool, input) } }),
  async start(use, prompt) {
    const task = (more) =>
      use({ name: 'task', input: { description: 'Play a role', subagent_type: 'general', ...more } });
    const [task_id] = (await task({ prompt })).match(/ses_\w+/);
    return (prompt) => task({ prompt, task_id });
  },
};

export const HOSTS = {
  'Claude Code': claudeCode,
  Codex: codex,
  'Copilot CLI': copilot,
  OpenClaw: openClaw,
  'OpenCode, by skills add': openCode,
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
