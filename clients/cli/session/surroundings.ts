// Turns `--env`, `--service` and `--ready` into the request's `env` and `services`.
import type { Service, Variables } from '../../../protocol/api/surroundings.ts';
import type { TermFlags } from '../commands/options.ts';
import { CommandError } from '../exit.ts';

export function variablesOf({ env }: TermFlags): Variables | undefined {
  if (env === undefined) return undefined;
  return Object.fromEntries(
    (env || []).map((entry) => {
      const [name = '', ...rest] = entry.split('=');
      const value = rest.length ? rest.join('=') : process.env[name];
      if (typeof value === 'string') return [name, value];
      throw new CommandError(`--env ${name}: your shell has no such variable. Export it, or give --env ${name}=VALUE.`);
    }),
  );
}

export function servicesOf({ service, ready = [] }: TermFlags): Service[] | undefined {
  if ((service || []).length !== ready.length) {
    throw new CommandError('Give each --service one --ready: a command that passes once that service is ready.');
  }
  return service === false ? [] : service?.map((command, index) => ({ command, ready: ready[index] ?? '' }));
}
