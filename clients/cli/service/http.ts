// How the command line reaches the API. On two cores, a first request adds 200 ms to a command with `fetch` and 300 ms
// with undici, against 45 ms with `node:http`. Either library alone would miss the bar of 150 ms from a request to the
// first model call (docs/performance.md).
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Send } from '../../client.ts';

/** Longer than the API holds any answer. */
const SILENCE_TIMEOUT_MS = 300_000;

/** No whole answer came from Hubo, so the same call may succeed later. */
export class Unreachable extends Error {}

/** Reads each answer whole, so it does not suit the event stream. */
export const send: Send = async (url, init) => {
  const { status, type, body } = await exchange(url, init);
  if (status >= 300 && !type.includes('json')) {
    const message = `${url.origin} answered ${status}, and not as Hubo does. Check HUBO_URL and HUBO_PORT.`;
    throw status >= 500 ? new Unreachable(message) : new Error(message);
  }
  return new Response(body.length ? body : null, { status });
};

async function exchange(
  url: URL,
  { body, ...options }: Parameters<Send>[1],
): Promise<{ status: number; type: string; body: Buffer<ArrayBuffer> }> {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const call = request(url, { ...options, timeout: SILENCE_TIMEOUT_MS });
  call.on('timeout', () => call.destroy(new Error('it went silent')));
  // Once the answer has begun, reading it reports the same error.
  call.on('error', () => {});
  try {
    const [answer] = (await once(call.end(body), 'response')) as [IncomingMessage];
    const type = answer.headers['content-type'] ?? '';
    return { status: answer.statusCode ?? 0, type, body: (await buffer(answer)) as Buffer<ArrayBuffer> };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Unreachable(`Hubo does not answer at ${url.origin} (${code ?? message}).`);
  }
}

/** `starting` covers every time that the API answers but no session can run. */
export async function healthOf(url: string): Promise<'healthy' | 'starting' | 'absent'> {
  const HEALTH_TIMEOUT_MS = 5000;
  const init = { method: 'GET', headers: {}, signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS) };
  const answer = await exchange(new URL(`${url}/healthz`), init).catch((error) => {
    if (!(error instanceof Unreachable)) throw error;
  });
  if (!answer) return 'absent';
  if (answer.status >= 500) return 'starting';
  if (answer.status === 200 && !answer.type.includes('html')) return 'healthy';
  throw new Error(`Something other than Hubo answers at ${url}. Set HUBO_PORT to a free port, or correct HUBO_URL.`);
}
