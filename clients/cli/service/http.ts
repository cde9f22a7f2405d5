// How the command line reaches the API. It uses undici's `request`, because `fetch` refuses some ports, such as 6000.
import { Agent, request } from 'undici';
import type { Send } from '../../client.ts';

/** Longer than the API holds any answer. */
const SILENCE_TIMEOUT_MS = 300_000;

/** Unlike the global dispatcher, this one never sends a request, with its token, through a proxy. */
const dispatcher = new Agent({ headersTimeout: SILENCE_TIMEOUT_MS, bodyTimeout: SILENCE_TIMEOUT_MS });

/** No whole answer came from Hubo, so the same call may succeed later. */
export class Unreachable extends Error {}

/** Reads each answer whole, so it does not suit the event stream. */
export const send: Send = async (url, init) => {
  const { status, type, body } = await fetchWhole(url, init);
  if (status >= 300 && !type.includes('json')) {
    const message = `${url.origin} answered ${status}, and not as Hubo does. Check HUBO_URL and HUBO_PORT.`;
    throw status >= 500 ? new Unreachable(message) : new Error(message);
  }
  return new Response(body.byteLength ? body : null, { status });
};

async function fetchWhole(
  url: URL,
  init: Parameters<Send>[1],
): Promise<{ status: number; type: string; body: ArrayBuffer }> {
  try {
    const { statusCode, headers, body } = await request(url, { ...init, dispatcher });
    return { status: statusCode, type: `${headers['content-type'] ?? ''}`, body: await body.arrayBuffer() };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    // A system code, such as ECONNREFUSED, is clear. For undici's own errors and for an abort, the message is clearer.
    const cause = typeof code === 'string' && !code.startsWith('UND_') ? code : message;
    throw new Unreachable(`Hubo does not answer at ${url.origin} (${cause}).`);
  }
}

/** `starting` means that the API answers but no session can run, for whatever reason. */
export async function healthOf(url: string): Promise<'healthy' | 'starting' | 'absent'> {
  const HEALTH_TIMEOUT_MS = 5000;
  const init = { method: 'GET', headers: {}, signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS) };
  const answer = await fetchWhole(new URL(`${url}/healthz`), init).catch((error) => {
    if (!(error instanceof Unreachable)) throw error;
  });
  if (!answer) return 'absent';
  if (answer.status >= 500) return 'starting';
  if (answer.status === 200 && !answer.type.includes('html')) return 'healthy';
  throw new Error(`Something other than Hubo answers at ${url}. Set HUBO_PORT to a free port, or correct HUBO_URL.`);
}
