// Connects the way Temporal Cloud requires: with a dedicated namespace, over TLS, and with an API key.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { clear, report } from '../../demo/replies.ts';
import { scratch } from '../support/repo.ts';
import { freePort } from '../support/service.ts';
import { useCluster } from '../support/sessions.ts';

const hubo = useCluster({ apis: 0, workers: 0, namespace: 'team.acme' });

/** Terminates TLS in front of Temporal, and records each call's key. */
async function gateway(address) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratch(), name));
  const identity = [
    '-subj',
    '/CN=temporal.test',
    '-addext',
    'subjectAltName=DNS:temporal.test',
    '-addext',
    'basicConstraints=CA:false',
  ];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...identity],
    { stdio: 'pipe' },
  );

  const keys = new Set();
  const upstream = connect(`http://${address}`).on('error', () => {});
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    // The workers outlive the test and Temporal itself, and go on polling.
    if (upstream.closed || upstream.destroyed) return void response.destroy();
    keys.add(request.headers.authorization);
    const call = upstream.request(request.headers).on('error', () => response.destroy());
    call.on('trailers', (trailers) => response.addTrailers(trailers));
    call.on('response', (headers) => {
      if (request.stream.destroyed) return;
      if ('grpc-status' in headers) request.stream.respond(headers, { endStream: true });
      else
        call.pipe(
          response.writeHead(200, {
            'content-type': 'application/grpc',
            'grpc-encoding': headers['grpc-encoding'] ?? 'identity',
          }),
        );
    });
    request.on('error', () => call.destroy()).pipe(call);
    response.on('error', () => call.destroy());
  });
  const port = await freePort();
  await once(server.listen(port, '127.0.0.1').unref(), 'listening');
  onTestFinished(() => upstream.destroy());
  return { port, cert, keys };
}

test("a session runs through Temporal's conventional variables, and every call carries the key", async () => {
  const cluster = hubo.service;
  const { port, cert, keys } = await gateway(cluster.temporal.address);
  const env = {
    TEMPORAL_ADDRESS: `127.0.0.1:${port}`,
    TEMPORAL_API_KEY: 'a-key-for-the-gateway',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
  };
  await Promise.all([cluster.add('api', env), cluster.add('worker', env)]);

  const run = await hubo.begin({ worker: [report()], reviewer: [clear()] });
  expect((await run.agreed()).links.temporal).toContain('/namespaces/team.acme/');
  expect([...keys]).toEqual(['Bearer a-key-for-the-gateway']);
});
