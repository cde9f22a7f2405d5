// The secrets of one session: the values of its variables that have a secret's name.
import type { Variables } from './api/surroundings.ts';

const SECRET_NAME = /TOKEN|SECRET|KEY|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|(?:^|_)PASS$|_PWD$/i;
/** Hiding a shorter value, or one of these words, would hide ordinary code and protect nothing. */
const SHORTEST_SECRET = 6;
const STOCK_VALUE = /^(?:postgres|password|secret|example|testing|changeme|default|enabled|disabled)$/i;
/** These fields hold Hubo's own words, by which code tells the kinds of data apart. */
const TAGS = new Set(['kind', 'type', 'status', 'severity', 'verdict', 'side', 'mode', 'disposition', 'ruling']);

export type Secret = [name: string, value: string];

export function secretsIn(env: Variables = {}): Secret[] {
  // A value is hidden line by line, since tools show parts of a text and put numbers or signs before its lines.
  return Object.entries(env)
    .filter(([name]) => SECRET_NAME.test(name))
    .flatMap(([name, value]) => value.split('\n').map((line): Secret => [name, line.trim()]))
    .filter(([, line]) => line.length >= SHORTEST_SECRET && !STOCK_VALUE.test(line));
}

interface Holder {
  env?: Variables;
  formerSecrets?: Secret[];
}

export function secretsOf({ env, formerSecrets = [] }: Holder): Secret[] {
  return [...secretsIn(env), ...formerSecrets];
}

/** The secrets that `next` no longer has. Files and reports may still hold them. */
export function formerSecretsOf(terms: Holder, next: Variables | undefined): Secret[] | undefined {
  const kept = new Set(secretsIn(next).map(([, value]) => value));
  const former = secretsOf(terms).filter(([, value]) => !kept.has(value));
  return former.length ? former : undefined;
}

/** Replaces each secret in a text, or in every text of plain data. `onMarker` hears of each marker that is made. */
export function hideSecrets<T>(data: T, secrets: Secret[], onMarker?: (marker: string) => void): T {
  if (!secrets.length) return data;
  // A marker stands for itself, so that hiding twice changes nothing.
  const markers = new Map(
    secrets.flatMap(([name, value]) => [value, markerOf(name)].map((text) => [text, markerOf(name)] as const)),
  );
  const longestFirst = [...markers.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  const markerFor = (found: string): string => {
    const marker = markers.get(found) ?? '';
    if (marker !== found) onMarker?.(marker);
    return marker;
  };
  const visit = (value: unknown, key = ''): unknown => {
    if (typeof value === 'string') return TAGS.has(key) ? value : value.replace(pattern, markerFor);
    if (Array.isArray(value)) return value.map((inner) => visit(inner));
    if (typeof value !== 'object' || !value) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, visit(inner, name)]));
  };
  return visit(data) as T;
}

/** The variables as they may be shown. */
export function maskedVariables(env: Variables): Variables {
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, SECRET_NAME.test(name) ? markerOf(name) : value]),
  );
}

/** Whether this may be a text that was shown redacted, which must not be sent back in place of the real one. */
export function hasMarker(text: string): boolean {
  return text.includes('[REDACTED: ');
}

function markerOf(name: string): string {
  return `[REDACTED: the variable ${name}]`;
}
