import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished, vi } from 'vitest';

/** Replaces the proxy variables of the machine for one test. */
export function setProxyVariables(given) {
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((upper) => [upper, upper.toLowerCase()])) {
    vi.stubEnv(name, given[name]);
  }
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A forward proxy that finds every host on loopback, or answers every request with `refusal`. */
export async function startProxy(refusal?: number) {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ method, url, login: headers['proxy-authorization'] });
  const server = createServer((request, response) => {
    note(request);
    if (refusal) return response.writeHead(refusal).end('Refused.');
    const { port, pathname: path } = new URL(request.url);
    const { method, headers } = request;
    const onward = forward({ host: '127.0.0.1', port, path, method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(onward).on('error', () => response.destroy());
  });
  server.on('connect', (request, socket) => {
    note(request);
    socket.on('error', () => {});
    if (refusal) return socket.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`);
    const onward = connect(Number(request.url.split(':').at(-1)), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, seen, close };
}
