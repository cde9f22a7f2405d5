// A command's only network access: an HTTP proxy of its own, which lets through the hosts that this command may reach.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { isLoopbackAddress, isLoopbackName } from '@anthropic-ai/sandbox-runtime/dist/sandbox/address.js';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import { canonicalizeHost } from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import {
  createResolvedAddressGuard,
  type Resolver,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import { sparingDescriptors } from '../../service/descriptors.ts';
import { namedProxies } from '../../service/outbound.ts';

/** These sockets are the service's own file descriptors. */
const MAX_CONNECTIONS = 512;
const MAX_NAMED_REFUSALS = 5;

export interface Proxy {
  server: Server;
  /** The first few hosts that were refused. */
  refused: Set<string>;
  close(): void;
}

/** A host is a name, `*.name` or an address, with or without `:port`. */
export function createProxy(hosts: string[]): Proxy {
  const refused = new Set<string>();
  // It refuses a name that resolves to this machine or to a cloud's metadata service.
  const guard = createResolvedAddressGuard({ resolve: cachingResolver() });
  const server = createHttpProxyServer({
    filter(port, spelling) {
      const host = canonicalizeHost(spelling);
      if (!host) return false;
      const isAllowed = !isLoopback(host) && hosts.some((pattern) => matchesDomainPatternWithPort(host, port, pattern));
      if (!isAllowed && refused.size < MAX_NAMED_REFUSALS) refused.add(`${host}:${port}`);
      return isAllowed;
    },
    lookupFor: (port) => guard.lookupFor(port),
    parentProxy: namedProxies(),
  });
  sparingDescriptors(server, 2).maxConnections = MAX_CONNECTIONS;

  // The server itself forgets a connection once it has become a tunnel.
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { server, refused, close };
}

// pnpm opens a tunnel for every package. So many look-ups would hold up the threads that the service reads files with.
function cachingResolver(): Resolver {
  const answers = new Map<string, Promise<LookupAddress[]>>();
  return (hostname, options, callback) => {
    const answer = answers.get(hostname) ?? lookup(hostname, options);
    answers.set(hostname, answer);
    answer.then(
      (addresses) => callback(null, addresses),
      (error) => {
        answers.delete(hostname);
        callback(error, []);
      },
    );
  };
}

// Connecting to the unspecified address reaches the loopback too.
function isLoopback(host: string): boolean {
  return isLoopbackName(host) || isLoopbackAddress(host) || ['0.0.0.0', '::', '::ffff:0:0'].includes(host);
}
