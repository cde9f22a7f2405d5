// Keeps one `Config` object in step with config.json. It is changed in place, so whoever reads a setting from it when
// the setting is needed gets the present one.
import type { Config } from '../../protocol/api/config.ts';
import { messageOf } from '../errors.ts';
import { loadConfig, requireRepositoriesIfExposed } from './config.ts';
import type { Environment } from './environment.ts';

export class LiveConfig {
  readonly config: Config;
  private readonly listeners: ((config: Config) => void)[] = [];

  constructor(private readonly environment: Environment) {
    this.config = loadConfig(environment);
  }

  /** Calls `listener` now, and after each change. It is for what is built from the settings. */
  follow(listener: (config: Config) => void): void {
    this.listeners.push(listener);
    listener(this.config);
  }

  /** Reads the file again. If it has a mistake, the settings stay as they are, and that mistake is returned. */
  reload(): string | undefined {
    const { config, environment } = this;
    let next: Config;
    try {
      next = loadConfig(environment);
      if (config.repositories) requireRepositoriesIfExposed(environment, next);
    } catch (error) {
      return messageOf(error);
    }
    const fields = Object.keys({ ...config, ...next }) as (keyof Config)[];
    if (fields.every((name) => JSON.stringify(config[name]) === JSON.stringify(next[name]))) return undefined;
    // Some parts of Hubo hold the limits alone.
    next.limits = Object.assign(config.limits, next.limits);
    for (const name of fields) Object.assign(config, { [name]: next[name] });
    for (const listener of this.listeners) listener(config);
    return undefined;
  }
}
