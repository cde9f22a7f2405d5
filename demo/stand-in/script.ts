import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { faults } from '../faults.ts';
import type { Fault, ScriptedReply } from '../replies.ts';
import { callIdStart, compose, outputBytes, placeAfter, tokensIn } from './compose.ts';
import { assertRule, type Dialect, type Prompt, sendError, sendStream } from './dialect.ts';

type Role = 'worker' | 'reviewer' | 'critic' | 'delegate';
type Step = ScriptedReply | undefined;

/** A function is asked again whenever a request is sent again. */
export type RoleScript = ScriptedReply[] | ((index: number, request: ScriptedRequest) => Step | Promise<Step>);

export interface ScriptOptions extends Partial<Record<Role, RoleScript>> {
  /** Delegates' scripts by a piece of their task. That piece then stands for the role in `heard` and the like. */
  delegates?: Record<string, RoleScript>;
  /** Text that the task already holds, in place of a generated tag. */
  tag?: string;
  paceMs?: number | ((outputBytes: number) => number);
  /** May put a fault in the place of any reply. */
  fault?: (request: ScriptedRequest) => Fault | undefined;
  /** A larger request is told that its "prompt is too long". */
  contextTokens?: number;
  /** The answer when a summary is asked for. With '', the model gives none. */
  summary?: string;
  /** With false, only each role's latest request keeps its `prompt`, which bounds the memory of a long run. */
  keepPrompts?: boolean;
}

export interface ScriptedRequest {
  role: string;
  /** The key in `delegates` of the script that answers it. */
  task: string | undefined;
  /** Its place in the role's script. */
  index: number;
  isSummary: boolean;
  /** When it came, by `performance.now()`. */
  at: number;
  bytes: number;
  outputBytes: number;
  /** Whether it got its own reply, whole. */
  answered: boolean;
  prompt: Prompt | undefined;
}

export const GENERATED_TAG = /\[script [0-9a-f]{10}\]/g;

const SUMMARY_REQUEST = /(^|\n\n)Your context is nearly full/;
const QUOTED_CHARACTERS = 600;

/** One session's scripts, and what each role was sent. */
export class Script {
  /** Put it in the task. */
  readonly tag: string;
  readonly requests: ScriptedRequest[] = [];
  readonly #options: ScriptOptions;
  readonly #latest = new Map<string, ScriptedRequest>();
  readonly #faultsServed = new Map<string, number>();

  constructor(options: ScriptOptions) {
    this.#options = options;
    this.tag = options.tag ?? `[script ${randomBytes(5).toString('hex')}]`;
  }

  of(role: string): ScriptedRequest[] {
    return this.requests.filter((request) => request.role === role || request.task === role);
  }

  /** The places that were answered whole, in order. One that repeats was paid for twice. */
  answered(role: string): number[] {
    return this.of(role).flatMap(({ answered, isSummary, index }) => (answered && !isSummary ? index : []));
  }

  tools(role: string): string[] {
    return this.#prompt(role).tools;
  }

  /** All that the role had been told when it last asked for reply `index`, or for any reply. */
  heard(role: string, index?: number): string {
    const { system, parts } = this.#prompt(role, index);
    return [system, ...parts.flatMap(({ kind, text }) => (kind === 'reply' ? [] : text))].join('\n');
  }

  /** What the call at `position` in reply `index` gave. */
  result(role: string, index: number, position = 0): { text: string; isError: boolean } {
    const idStart = callIdStart(index, position);
    for (const { prompt } of this.of(role).toReversed()) {
      for (const part of prompt?.parts ?? []) {
        if (part.kind === 'result' && part.callId.startsWith(idStart))
          return { text: part.text, isError: part.isError };
      }
    }
    throw new Error(`The ${role} got no result for call ${position} of reply ${index}`);
  }

  async play(prompt: Prompt, dialect: Dialect, response: ServerResponse): Promise<void> {
    const { contextTokens = Number.POSITIVE_INFINITY, paceMs } = this.#options;
    const request = this.#record(prompt);
    if (tokensIn(prompt.bytes) > contextTokens) {
      const message = `prompt is too long: ${tokensIn(prompt.bytes)} tokens > ${contextTokens} maximum`;
      return sendError(response, { ...faults.tooLong, message });
    }
    const scripted = await this.#replyTo(request, prompt);
    const fault = this.#options.fault?.(request) ?? this.#nextFault(request, scripted);
    if (fault && 'status' in fault) return sendError(response, fault);

    const reply = fault?.reply ?? scripted;
    await reply.gate?.();
    const answer = compose(reply, fault || request.isSummary ? undefined : request.index, prompt);
    request.outputBytes = outputBytes(answer);
    if (paceMs) await sleep(typeof paceMs === 'number' ? paceMs : paceMs(request.outputBytes), null, { ref: false });
    if (response.destroyed) return;
    request.answered = !fault;
    sendStream(response, (send) => dialect.stream(answer, prompt, send), fault?.breakage);
  }

  #record(prompt: Prompt): ScriptedRequest {
    const role = /^Hubo role: (\w+)(\n|$)/.exec(prompt.system)?.[1];
    assertRule(role, "The system prompt's first line names no role");
    const tasks = role === 'delegate' ? Object.keys(this.#options.delegates ?? {}) : [];
    const last = prompt.parts.at(-1);
    const request: ScriptedRequest = {
      role,
      task: tasks.find((task) => prompt.opening.includes(task)),
      index: placeAfter(prompt.parts),
      isSummary: last?.kind === 'user' && SUMMARY_REQUEST.test(last.text),
      at: performance.now(),
      bytes: prompt.bytes,
      outputBytes: 0,
      answered: false,
      prompt,
    };
    const earlier = this.#latest.get(role);
    if (earlier && this.#options.keepPrompts === false) earlier.prompt = undefined;
    this.#latest.set(role, request);
    this.requests.push(request);
    return request;
  }

  async #replyTo(request: ScriptedRequest, { parts }: Prompt): Promise<ScriptedReply> {
    const { role, task, index, isSummary } = request;
    const { summary = 'A scripted summary: the work so far went as planned.', delegates } = this.#options;
    if (isSummary) return { text: summary };
    const script = task === undefined ? this.#options[role as Role] : delegates?.[task];
    const reply = typeof script === 'function' ? await script(index, request) : script?.[index];
    const told = parts.at(-1)?.text.slice(0, QUOTED_CHARACTERS).toWellFormed();
    assertRule(reply, `The ${role}'s script has no reply ${index}. It was last told: ${told}`);
    return reply;
  }

  #nextFault({ role, task, index }: ScriptedRequest, reply: ScriptedReply): Fault | undefined {
    if (!reply.faults) return undefined;
    const place = `${task ?? role} ${index}`;
    const served = this.#faultsServed.get(place) ?? 0;
    this.#faultsServed.set(place, served + 1);
    return reply.faults[served];
  }

  #prompt(role: string, index?: number): Prompt {
    const isWanted = (request: ScriptedRequest): boolean =>
      !request.isSummary && (index === undefined || request.index === index);
    const prompt = this.of(role).findLast(isWanted)?.prompt;
    assertRule(prompt, `No request of the ${role} is kept${index === undefined ? '' : ` for reply ${index}`}`);
    return prompt;
  }
}
