// Between the fields of settings.tsx and the parts of a request that they stand for.
import type { Decision, SessionRequest } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import type { Settings } from '../../../protocol/api/settings.ts';
import type { Service, Variables } from '../../../protocol/api/surroundings.ts';
import { hasMarker } from '../../../protocol/secrets.ts';
import { Mistake } from '../problems.ts';
import { type Initial, ifAny, type Values } from './values.ts';

const MAX_SERVICES = 20;

type Terms = NonNullable<Decision['amend']>;
type ListName = 'setup' | 'checks' | 'protect' | 'env';

export function fieldsOf(settings: Settings, engines: Session['engines']): Initial {
  const lists = Object.entries(listsOf(settings)).map(([name, entries]) => [name, entries.join('\n')]);
  const services = settings.services.flatMap((service, at) =>
    Object.entries(service).map(([name, value]) => [`services.${at}.${name}`, `${value}`]),
  );
  return {
    ...Object.fromEntries([...lists, ...services]),
    checkTimeoutSeconds: `${settings.checkTimeoutSeconds}`,
    'engines.author': engines.author,
    'engines.challenger': engines.challenger,
  };
}

/** Only what was changed in the form, which began with `present` or else blank. */
export function termsOf(values: Values, present?: Settings): Terms {
  const changed = <T>(name: string, read: (name: string) => T): T | undefined => {
    const value = values.isChanged(name) ? read(name) : undefined;
    if (!present || !hasMarker(JSON.stringify(value ?? ''))) return value;
    throw new Mistake(
      'A secret is hidden here. To change this, type the secret in place of its [REDACTED] mark.',
      name,
    );
  };
  const list = (name: ListName): string[] | undefined =>
    changed(name, () => values.lines(name, present && listsOf(present)[name]) ?? []);
  const engine = (side: string): string | undefined => changed(`engines.${side}`, (name) => values.text(name));
  const variables = list('env');
  return {
    setup: list('setup'),
    checks: list('checks'),
    protect: list('protect'),
    env: variables && variablesOf(variables),
    services: changed('services', () => servicesOf(values)),
    checkTimeoutSeconds: changed('checkTimeoutSeconds', (name) => values.number(name)),
    engines: ifAny({ author: engine('author'), challenger: engine('challenger') }),
  };
}

export function budgetOf(number: (name: string) => number | undefined): SessionRequest['budget'] {
  return ifAny({ usd: number('budget.usd'), minutes: number('budget.minutes'), rounds: number('budget.rounds') });
}

/** The rows up to the last one that is filled in. */
export function serviceCount(textOf: (name: string) => string | undefined): number {
  const isFilled = (_: unknown, at: number): unknown =>
    textOf(`services.${at}.command`) || textOf(`services.${at}.ready`);
  return Array.from({ length: MAX_SERVICES }).findLastIndex(isFilled) + 1;
}

function listsOf({ setup, installs, checks, protect, env }: Settings): Record<ListName, string[]> {
  return { setup: [...setup, ...installs], checks, protect, env: Object.entries(env).map((pair) => pair.join('=')) };
}

function variablesOf(lines: string[]): Variables {
  const pairs = lines.map((line, at) => {
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(line) ?? [];
    if (!name) throw new Mistake(`Line ${at + 1} is not of the form NAME=value.`, 'env');
    return [name, value];
  });
  return Object.fromEntries(pairs);
}

function servicesOf(values: Values): Service[] {
  return Array.from({ length: serviceCount((name) => values.text(name)) }).flatMap((_, at) => {
    const [command, ready] = ['command', 'ready'].map((part) => values.text(`services.${at}.${part}`));
    if (command && ready) return { command, ready, timeoutSeconds: values.number(`services.${at}.timeoutSeconds`) };
    if (!command && !ready) return [];
    throw new Mistake(
      'A service needs both its command and a test.',
      `services.${at}.${command ? 'ready' : 'command'}`,
    );
  });
}
