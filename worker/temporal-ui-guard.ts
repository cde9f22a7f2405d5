// Temporal's Web UI answers whatever name it is called by, and takes decisions. So it listens at an address that is
// hard to guess, and this passes on to it the requests that call it by a known name.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse, request as send } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { sparingDescriptors } from '../service/descriptors.ts';
import { isKnownHost } from '../service/known-hosts.ts';
import type { Environment } from '../service/settings/environment.ts';
import { withDefaults } from './temporal-ui-defaults.ts';

interface Address {
  host: string;
  port: number;
}

/** `behind` is where the Web UI must listen. */
export async function guardTemporalUi({
  temporalUiPort,
  temporalUiUrl,
}: Environment): Promise<{ behind: Address; close(): void }> {
  // Linux has all of 127.0.0.0/8 on its loopback, and macOS only the one address.
  const anyLoopback = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
  const behind = await freeAddressOn(anyLoopback).catch(() => freeAddressOn('127.0.0.1'));
  const names = [hostnameOf(temporalUiUrl)].filter(Boolean);
  const server = createServer((request, response) => {
    if (isKnownHost(hostnameOf(`http://${request.headers.host}`), names)) return forward(request, response, behind);
    const remedy = `Use ${temporalUiUrl}, or set HUBO_TEMPORAL_UI_URL to the address by which you reach it.`;
    refuse(response, 403, `Temporal's Web UI is not known by that name. ${remedy}`);
  });
  await once(sparingDescriptors(server, 2).listen(temporalUiPort, '127.0.0.1'), 'listening');
  return { behind, close: () => server.close().closeAllConnections() };
}

function forward(request: IncomingMessage, response: ServerResponse, to: Address): void {
  const { method, url: path, headers } = request;
  const wantsPage = method === 'GET' && headers.accept?.startsWith('text/html');
  if (wantsPage) delete headers['accept-encoding'];
  const passed = send({ ...to, method, path, headers, agent: false }, (answer) => {
    const { connection, ...answerHeaders } = answer.headers;
    const isPage = wantsPage && answerHeaders['content-type']?.startsWith('text/html');
    if (isPage) delete answerHeaders['content-length'];
    response.writeHead(answer.statusCode ?? 502, answerHeaders);
    if (isPage)
      text(answer).then(
        (page) => response.end(withDefaults(page)),
        () => response.destroy(),
      );
    else pipeline(answer, response, () => {});
  });
  passed.on('error', () => {
    if (response.headersSent) response.destroy();
    else refuse(response, 502, 'Temporal does not answer yet. Try again in a moment.');
  });
  response.once('close', () => passed.destroy());
  request.pipe(passed);
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
}

function hostnameOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname : '';
}

async function freeAddressOn(host: string): Promise<Address> {
  const probe = createServer().listen(0, host);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return { host, port };
}
