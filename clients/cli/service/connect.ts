import { existsSync, readFileSync } from 'node:fs';
import { type Environment, readEnvironment } from '../../../service/settings/environment.ts';
import { Client } from '../../client.ts';
import { CommandError } from '../exit.ts';
import { healthOf, send } from './http.ts';

/** A client of the service that the variables describe. If that one is local and does not answer, it is started. */
export async function connect(variables = process.env, { asOrphan = false } = {}): Promise<Client> {
  const { url } = readEnvironment(variables);
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    throw new CommandError(`"${url}" is no http or https URL. Correct HUBO_URL or HUBO_HOST.`);
  }
  if ((await healthOf(url)) === 'absent') {
    if (!isLocal(variables)) throw new Error(`Hubo does not answer at ${url}. Start it there, or unset HUBO_URL.`);
    const { startAsOrphan, startInBackground } = await import('./launch.ts');
    await (asOrphan ? startAsOrphan : startInBackground)(variables);
  }
  return clientOf(variables);
}

export function clientOf(variables = process.env): Client {
  const environment = readEnvironment(variables);
  return new Client(environment.url, variables.HUBO_TOKEN || tokenOf(environment), send);
}

/** Whether a service that was started with these variables would be the one that they point to. */
export function isLocal(variables = process.env): boolean {
  const { url } = readEnvironment(variables);
  return url.replace('//localhost:', '//127.0.0.1:') === readEnvironment({ ...variables, HUBO_URL: '' }).url;
}

function tokenOf({ tokenFile, url }: Environment): string {
  if (existsSync(tokenFile)) return readFileSync(tokenFile, 'utf8').trim();
  throw new Error(`There is no ${tokenFile}. Set HUBO_TOKEN or HUBO_HOME as the service at ${url} has them.`);
}
