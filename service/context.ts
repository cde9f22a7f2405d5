// What the API and the worker both depend on. In one process they share it: two connections to SQLite there could
// deadlock, and a shared store notifies the API of each change at once.
import { type Logger, pino } from 'pino';
import { CLOUD_OF, type Config } from '../protocol/api/config.ts';
import { openStore } from '../store/database/open.ts';
import type { RedactAll } from '../store/draft.ts';
import type { Store } from '../store/store.ts';
import { makeHome, readOrCreateRandom } from './home.ts';
import { Observer } from './observer.ts';
import { Outbox } from './outbox.ts';
import { createRedactor, type Redact } from './redaction.ts';
import { hideSecretsOf } from './session-secrets.ts';
import type { Environment } from './settings/environment.ts';
import { LiveConfig } from './settings/live-config.ts';
import { temporalSettings } from './temporal.ts';

export interface Context {
  environment: Environment;
  /** Changed in place when `settings` are reloaded, so read a setting when it is needed. */
  config: Config;
  settings: LiveConfig;
  token: string;
  store: Store;
  outbox: Outbox;
  redact: Redact;
  log: Logger;
  observer: Observer;
  /** Logs an error without its secrets. */
  warn(sessionId: string | undefined, error: unknown): void;
  /** Call this once for each `openContext`. */
  release(): Promise<void>;
}

let shared: { context: Promise<Context>; users: number } | undefined;

export function openContext(environment: Environment): Promise<Context> {
  shared ??= { context: createContext(environment), users: 0 };
  shared.users += 1;
  return shared.context;
}

async function createContext(environment: Environment): Promise<Context> {
  makeHome(environment.home);
  const settings = new LiveConfig(environment);
  const token = process.env.HUBO_TOKEN?.trim() || readOrCreateRandom(environment.tokenFile, 24);
  const redact = redactorOf(settings, token);
  const log = pino({ level: process.env.HUBO_LOG_LEVEL || 'info', base: undefined }, process.stderr);
  const temporal = await temporalSettings(environment);
  const store = await openStore(environment, redactingEveryString(redact));
  const observer = new Observer(log);
  store.onCommit = (draft) => observer.observe(draft);
  const outbox = new Outbox(temporal, store);
  return {
    environment,
    config: settings.config,
    settings,
    token,
    store,
    outbox,
    redact,
    log,
    observer,
    warn(sessionId, error) {
      const details =
        error instanceof Error ? { message: error.message, stack: error.stack } : { message: String(error) };
      hideSecretsOf(store, sessionId, details)
        .then(store.redact)
        .then(({ message, stack }) => log.warn({ sessionId, stack }, message));
    },
    async release() {
      if (!shared || --shared.users) return;
      shared = undefined;
      await Promise.all([outbox.close(), store.close()]);
    },
  };
}

/** A key that has left config.json may still be valid, so it stays a secret. */
function redactorOf(settings: LiveConfig, token: string): Redact {
  const secrets = new Set([token, process.env.TEMPORAL_API_KEY]);
  let redact: Redact;
  settings.follow(({ engines, webhooks }) => {
    for (const { type, apiKeyEnv } of Object.values(engines)) {
      secrets.add(apiKeyEnv && process.env[apiKeyEnv]);
      if (CLOUD_OF[type] === 'aws') secrets.add(process.env.AWS_SECRET_ACCESS_KEY).add(process.env.AWS_SESSION_TOKEN);
    }
    for (const { url, secret } of webhooks) secrets.add(url).add(secret);
    redact = createRedactor([...secrets].flatMap((secret) => secret || []));
  });
  return (...given) => redact(...given);
}

function redactingEveryString(redact: Redact): RedactAll {
  const visit = async (value: unknown): Promise<unknown> => {
    if (typeof value === 'string') return redact(value);
    if (Array.isArray(value)) return Promise.all(value.map(visit));
    if (typeof value !== 'object' || !value) return value;
    const entries = Object.entries(value).map(async ([name, inner]) => [name, await visit(inner)]);
    return Object.fromEntries(await Promise.all(entries));
  };
  return visit as RedactAll;
}
