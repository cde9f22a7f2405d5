// Tells a role where its commands run, so that it spends no calls on finding out.
import type { AgentAttempt } from '../attempt.ts';
import { tagged } from './tags.ts';

export async function surroundingsOf({ ledger, services }: AgentAttempt): Promise<string> {
  const { toolchains, hosts, localPorts } = services.sandbox.describe();
  const { env = {}, services: servers = [] } = ledger.terms;
  const network = [
    hosts.length && `${hosts.join(', ')} (through $HTTPS_PROXY)`,
    localPorts.length && `the user's own servers on localhost ports ${localPorts.join(', ')}`,
  ].filter(Boolean);
  const lines = [
    toolchains.length && `On PATH: ${toolchains.join(' ')}`,
    `Network: ${network.length ? `only ${network.join(' and ')}` : 'none'}.`,
    'Keep scratch files in $TMPDIR.',
    Object.keys(env).length && `Variables set: ${Object.keys(env).join(' ')}`,
    servers.length &&
      'These services are up on localhost for every command; do not start them. They start afresh each turn, in a copy ' +
        'of the checkout that gets your edits before each command. Logs: $TMPDIR/.services/N.log',
    ...servers.map(({ command, ready }, index) => `${index + 1}. ${command} (ready: ${ready})`),
  ];
  return tagged('sandbox', await services.redact(lines.filter(Boolean).join('\n')));
}
