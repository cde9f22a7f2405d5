// A stand-in for the Messages API and for Chat Completions, on loopback, that plays scripts and refuses what the real
// ones refuse. A request finds its script by the tag in its first message, and its place by the last reply that it
// holds. So a request that is sent again gets the same reply, also after a crash of its sender.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { faults } from './faults.ts';
import type { ErrorFault } from './replies.ts';
import { chatDialect } from './stand-in/chat.ts';
import { type Dialect, sendError } from './stand-in/dialect.ts';
import { messagesDialect } from './stand-in/messages.ts';
import { GENERATED_TAG, Script, type ScriptOptions } from './stand-in/script.ts';

export type { RoleScript, Script, ScriptedRequest, ScriptOptions } from './stand-in/script.ts';

export interface ScriptedModel {
  /** The base URL of an `anthropic` engine. For an `openai` engine, add `/v1`. */
  url: string;
  key: string;
  /** Why each request was refused that a real API would refuse too, or that no script could answer. */
  problems: string[];
  /** Every path that was asked for. */
  paths: Set<string>;
  script(options: ScriptOptions): Script;
  close(): Promise<void>;
}

const DIALECTS = new Map<string, Dialect>([
  ['POST /v1/messages', messagesDialect],
  ['POST /v1/chat/completions', chatDialect],
]);

export async function startScriptedModel({ port = 0 }: { port?: number } = {}): Promise<ScriptedModel> {
  const key = `scripted-${randomBytes(12).toString('hex')}`;
  const problems: string[] = [];
  const paths = new Set<string>();
  const scripts = new ScriptRegistry();

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    paths.add(request.url ?? '');
    const source = await text(request).catch(() => null);
    if (source === null) return;
    const dialect = DIALECTS.get(`${request.method} ${request.url}`);
    const refuse = (fault: ErrorFault): void => {
      problems.push(fault.message);
      if (response.headersSent) response.destroy();
      else sendError(response, fault);
    };
    if (!dialect) return refuse(faults.error(404, 'not_found_error', `No route ${request.method} ${request.url}`));
    if (request.headers.authorization !== `Bearer ${key}`) return refuse(faults.badKey);
    try {
      const prompt = dialect.parse(source, request.headers);
      await scripts.find(prompt.opening).play(prompt, dialect, response);
    } catch (error) {
      refuse(faults.error(400, 'invalid_request_error', (error as Error).message));
    }
  }

  // An idle connection that is closed just as the next request sets out would add a fault that no script asked for.
  const server = createServer({ keepAliveTimeout: 600_000 }, serve);
  await once(server.listen({ port, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key,
    problems,
    paths,
    script: (options) => scripts.add(options),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

/** Generated tags are looked up, not searched for, since a benchmark has thousands. */
class ScriptRegistry {
  readonly #byTag = new Map<string, { script: Script; order: number }>();
  readonly #chosenTags: string[] = [];
  #added = 0;

  add(options: ScriptOptions): Script {
    const script = new Script(options);
    this.#byTag.set(script.tag, { script, order: this.#added++ });
    if (options.tag !== undefined) this.#chosenTags.push(options.tag);
    return script;
  }

  /** A follow-up quotes the task before it, so of the scripts whose tags appear, the newest is used. */
  find(opening: string): Script {
    const tags = [...(opening.match(GENERATED_TAG) ?? []), ...this.#chosenTags.filter((tag) => opening.includes(tag))];
    const [newest] = tags.flatMap((tag) => this.#byTag.get(tag) ?? []).sort((a, b) => b.order - a.order);
    if (!newest) throw new Error("The first message holds no script's tag");
    return newest.script;
  }
}
