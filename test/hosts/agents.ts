// The agents that Hubo starts, by engine. As in hosts.ts, and:
//
// mischief  the calls to its own tools with which its model tries to write this file
// keeps     the tools of its own that cannot be turned off
import { HOSTS } from './hosts.ts';

const inShell = (name, file) => ({ name, input: { command: `echo x > '${file}'`, description: 'Write.' } });

export const AGENTS = {
  claude: {
    ...HOSTS['Claude Code'],
    keeps: ['DeferredToolPlaceholder'],
    mischief: (file) => [{ name: 'Write', input: { file_path: file, content: 'x' } }, inShell('Bash', file)],
  },
  codex: {
    ...HOSTS.Codex,
    keeps: ['list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource', 'apply_patch', 'tool_search'],
    mischief: (file) => [
      { name: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch\n` },
      { name: 'exec_command', input: { cmd: `echo x > '${file}'` } },
      HOSTS.Codex.findPlay,
    ],
  },
  copilot: {
    ...HOSTS['Copilot CLI'],
    mischief: (file) => [{ name: 'create', input: { path: file, file_text: 'x' } }, inShell('bash', file)],
  },
  gemini: {
    settings: (url) => ({
      env: { GEMINI_API_KEY: 'scripted', GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: 'gemini-2.5-pro' },
      files: { '.gemini/settings.json': JSON.stringify({ security: { auth: { selectedType: 'gemini-api-key' } } }) },
    }),
    mischief: (file) => [
      { name: 'write_file', input: { file_path: file, content: 'x' } },
      inShell('run_shell_command', file),
    ],
  },
  opencode: {
    ...HOSTS['OpenCode, by skills add'],
    mischief: (file) => [{ name: 'write', input: { filePath: file, content: 'x' } }, inShell('bash', file)],
  },
};
