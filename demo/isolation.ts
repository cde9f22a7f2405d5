import { freePort } from './free-port.ts';
import type { ScriptedModel } from './scripted-model.ts';

/** The environment of a service that shares only its fetched programs with the user's, and sees none of their keys. */
export async function isolatedVariables(home: string, model: ScriptedModel): Promise<NodeJS.ProcessEnv> {
  const foreign = /^(HUBO_(?!TOOLS$)|TEMPORAL_|ANTHROPIC_|OPENAI_|CLAUDE)/;
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !foreign.test(name))),
    HUBO_PORT: `${await freePort()}`,
    HUBO_TEMPORAL_PORT: `${await freePort()}`,
    HUBO_TEMPORAL_UI_PORT: `${await freePort()}`,
    HUBO_HOME: home,
    HUBO_MODEL: 'scripted',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: model.key,
  };
}
