import { isIP } from 'node:net';

/** Another site can point its own name at this machine (DNS rebinding), but neither `localhost` nor an address. */
export function isKnownHost(hostname: string, operatorsNames: string[]): boolean {
  const name = hostname.toLowerCase();
  return name === 'localhost' || operatorsNames.includes(name) || isIP(name.replace(/^\[(.*)\]$/, '$1')) !== 0;
}
