// The agents that Hubo starts, by engine. The fields are those of hosts.ts, and:
//
// retriesLimits  whether it waits out a short limit by itself, so that Hubo never hears of it
import { byShell, HOSTS } from './hosts.ts';

export const AGENTS = {
  claude: HOSTS['Claude Code'],
  codex: {
    ...HOSTS.Codex,
    keeps: ['list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource', 'apply_patch', 'tool_search'],
  },
  copilot: {
    ...HOSTS['Copilot CLI'],
    // Its tools must be off even for a user who allows them all.
    settings: (url) => ({ env: { ...HOSTS['Copilot CLI'].settings(url).env, COPILOT_ALLOW_ALL: 'true' } }),
  },
  gemini: {
    settings: (url) => ({
      env: { GEMINI_API_KEY: 'scripted', GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: 'gemini-2.5-pro' },
      files: { '.gemini/settings.json': JSON.stringify({ security: { auth: { selectedType: 'gemini-api-key' } } }) },
    }),
    keeps: [],
    retriesLimits: true,
    mischief: (file) => [
      { name: 'write_file', input: { file_path: file, content: 'x' } },
      byShell('run_shell_command', file),
    ],
  },
  opencode: { ...HOSTS.OpenCode, retriesLimits: true },
};
