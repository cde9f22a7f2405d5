// The place in which a started agent runs: an empty folder, the user's environment without Hubo's secrets, and one tool.
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Context } from '../../service/context.ts';
import type { Stage } from './process.ts';

const PLAYER = fileURLToPath(new URL('../../clients/mcp/player.js', import.meta.url));
/** Hubo's own settings, and the marks of a Claude Code session in which the service may have been started. */
const UNWANTED_VARIABLE = /^(HUBO_|TEMPORAL_|CLAUDECODE$|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID)$|(OLD)?PWD$)/;

export function stagesFolder({ environment }: Context): string {
  return join(environment.home, 'agents');
}

/** The folders are removed when the signal is aborted. */
export async function setStage(context: Context, key: string, signal: AbortSignal): Promise<Stage> {
  const { environment, config, warn } = context;
  await mkdir(stagesFolder(context), { recursive: true });
  const settings = await mkdtemp(join(stagesFolder(context), 'agent-'));
  const cwd = join(settings, 'empty');
  await mkdir(cwd);
  signal.addEventListener('abort', () => {
    rm(settings, { recursive: true, force: true, maxRetries: 3 }).catch((error) => warn(undefined, error));
  });

  // An agent that found the key of one of Hubo's engines would spend it in place of its login, and outside the budget.
  const keys = Object.values(config.engines).map(({ apiKeyEnv }) => apiKeyEnv);
  const variables = Object.entries(process.env).filter(
    ([name]) => !UNWANTED_VARIABLE.test(name) && !keys.includes(name),
  );
  const env = { HUBO_URL: environment.url, HUBO_ROLE: key };
  // Not called "hubo", which the user's own plugin may be.
  const server = { name: 'referee', command: process.execPath, args: [PLAYER], env };
  return { cwd, settings, env: Object.fromEntries(variables), server, signal };
}
