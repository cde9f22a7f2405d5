// What a reader needs beside a session in order to judge it. It is too large to be part of every answer.
import { codeSchema } from '../../protocol/api/code.ts';
import { settingsSchema } from '../../protocol/api/settings.ts';
import { hideSecrets, maskedVariables, secretsOf } from '../../protocol/secrets.ts';
import type { Context } from '../../service/context.ts';
import { readCode } from '../../store/code.ts';
import { type App, checkedId, idParams, problems } from '../route.ts';

export function backgroundRoutes(app: App, { store }: Context): void {
  const code = {
    summary: 'The code that the findings are about, and the files or text under review',
    params: idParams,
    response: { 200: codeSchema, ...problems },
  };
  app.get('/sessions/:id/code', { schema: code }, async ({ params }) => {
    const id = checkedId(params);
    const { target } = await store.spec(id);
    return { ...(await readCode(store.db, id)), text: target && 'text' in target ? target.text : undefined };
  });

  const settings = {
    summary: 'The criteria, commands and variables that the session has now',
    params: idParams,
    response: { 200: settingsSchema, ...problems },
  };
  app.get('/sessions/:id/settings', { schema: settings }, async ({ params }) => {
    const id = checkedId(params);
    const [{ overrides }, { ledger, baseline }] = await Promise.all([store.spec(id), store.state(id)]);
    const { setup, installs, checks, protect, env = {}, services = [], checkTimeoutSeconds } = ledger.terms;
    const criteria = overrides.criteria ?? baseline?.config.criteria ?? [];
    const all = {
      criteria,
      setup,
      installs,
      checks,
      protect,
      env: maskedVariables(env),
      services,
      checkTimeoutSeconds,
    };
    return store.redact(hideSecrets(all, secretsOf(ledger.terms)));
  });
}
