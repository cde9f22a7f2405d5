// What a user can do about a command that fails in the sandbox.

import type { Remedy } from '../../repository/remedies.ts';

const POSTGRES_PORT = 5432;
const REDIS_PORT = 6379;
const MEMCACHED_PORT = 11211;

/** Entries of `services` for the servers that are usual on these ports. */
const USUAL_SERVICES: Record<number, { command: string; ready: string }> = {
  [POSTGRES_PORT]: {
    command: 'initdb -A trust -U postgres --no-sync db && postgres -D db -k "$TMPDIR" -c fsync=off',
    ready: 'pg_isready -h 127.0.0.1',
  },
  [REDIS_PORT]: { command: 'redis-server', ready: 'redis-cli ping' },
  [MEMCACHED_PORT]: { command: 'memcached', ready: `: < /dev/tcp/127.0.0.1/${MEMCACHED_PORT}` },
};

export function remedyText(remedy: Remedy): string {
  switch (remedy.kind) {
    case 'timed_out':
      return 'It may be watching for changes, or waiting for a server. Give a command that runs once and ends, or a longer --check-timeout.';
    case 'missing_program':
      return `${remedy.program ? `\`${remedy.program}\`` : 'A program'} was not found. If it is a dependency of the project, install that in \`setup\`. Otherwise put it on the PATH that Hubo starts with.`;
    case 'missing_dependency':
      return `${remedy.name ? `\`${remedy.name}\`` : 'A dependency'} is not installed, and checks cannot download it. Give \`setup\` a command that installs it. If a build of yours makes it, build first in \`checks\`.`;
    case 'missing_variable':
      return `Commands do not inherit your variables, and .env is not copied. Give ${remedy.name} under \`env\` in hubo.json, or with --env ${remedy.name}.`;
    case 'missing_server':
      return missingServerText(remedy.port);
    case 'needs_docker':
      return 'Commands cannot use Docker. Start the servers under `services` in hubo.json, or run the containers yourself and list their ports under sandbox.localPorts in config.json.';
    case 'needs_network':
      return 'It needs a host that the sandbox refuses. List the host under sandbox.allowedHosts in config.json, or leave out the tests that use the network.';
    case 'wrong_toolchain':
      return 'The project needs another version of its toolchain. Put that version first on the PATH that Hubo starts with.';
  }
}

function missingServerText(port: number | null): string {
  const usual = port === null ? undefined : USUAL_SERVICES[port];
  const example = usual ? ` For example: "services": [${JSON.stringify(usual)}]` : '';
  return `It needs a server${port ? ` on port ${port}` : ''}. If you run one yourself, list its port under sandbox.localPorts in config.json. Or have Hubo start one, under \`services\` in hubo.json.${example}`;
}
