// What a scripted model can say. Each value is one reply.

export interface ScriptedReply {
  text?: string;
  calls?: { name: string; input: unknown }[];
  /** As the Messages API names it. By default, what fits the content. */
  stopReason?: string;
  /** Replaces counts of the Messages API's usage, such as `output_tokens`. */
  usage?: Record<string, number>;
  /** Served first, one for each try. */
  faults?: Fault[];
  /** The reply waits for this. */
  gate?: () => Promise<void>;
}

export type Fault = ErrorFault | ReplyFault;

export interface ErrorFault {
  status: number;
  type: string;
  message: string;
  code?: string;
  headers?: Record<string, string>;
}

/** Replaces the script's reply. Its content arrives whole, so a test notices if Hubo acts on an unfinished reply. */
interface ReplyFault {
  reply: ScriptedReply;
  breakage?: Breakage;
}

/** What happens in place of the stop reason. */
export type Breakage = 'drop' | 'error' | 'end' | 'ping';

type Fields = Record<string, unknown>;

export const call = (name: string, input: unknown): ScriptedReply => ({ calls: [{ name, input }] });
export const say = (text: string): ScriptedReply => ({ text });

export function together(...replies: ScriptedReply[]): ScriptedReply {
  return { ...Object.assign({}, ...replies), calls: replies.flatMap((reply) => reply.calls ?? []) };
}

export const read = (path: string, more?: Fields): ScriptedReply => call('read', { path, ...more });
export const write = (path: string, content: string): ScriptedReply => call('write', { path, content });
export const bash = (command: string, more?: Fields): ScriptedReply => call('bash', { command, ...more });

export function edit(path: string, oldText: string, newText: string): ScriptedReply {
  return call('edit', { path, oldText, newText });
}

export function report(fields?: Fields): ScriptedReply {
  return call('submit_report', { summary: 'The work is done.', ...fields });
}

/** An author's report, from dispositions by id: `respond({ 'R1.1': 'FIXED' })`. */
export function respond(dispositions: Record<string, string>, more?: Fields): ScriptedReply {
  return report({ responses: withEvidence('disposition', dispositions), ...more });
}

/** A challenger's `CLEAR`, with rulings by id: `clear({ 'R1.1': 'CLOSED' })`. */
export function clear(rulings: Record<string, string> = {}, more?: Fields): ScriptedReply {
  return report({ verdict: 'CLEAR', rulings: withEvidence('status', rulings), ...more });
}

/** A challenger's `FINDINGS`, with rulings by id. */
export function object(rulings: Record<string, string> = {}, more?: Fields): ScriptedReply {
  return clear(rulings, { verdict: 'FINDINGS', ...more });
}

export const raise = (...findings: Fields[]): ScriptedReply => object({}, { findings });

export function finding(claim: string, more?: Fields): Fields {
  const location = { path: 'a.txt', line: 1 };
  return { severity: 'high', location, claim, evidence: 'The line shows it.', requiredOutcome: 'Mend it.', ...more };
}

export function critique(about: string, challenge: string, more?: Fields): Fields {
  return { about, challenge, evidence: 'The target shows it.', requiredReconciliation: 'Revise the review.', ...more };
}

export const after = (faults: Fault[], reply: ScriptedReply): ScriptedReply => ({ ...reply, faults });

export interface HeldReply extends ScriptedReply {
  /** Resolves when the model is first asked for it. */
  asked: Promise<void>;
  release(): void;
}

/** A reply that does not come until it is released. */
export function held(reply: ScriptedReply): HeldReply {
  const asking = latch();
  const releasing = latch();
  const gate = (): Promise<void> => {
    asking.open();
    return releasing.opened;
  };
  return { ...reply, gate, asked: asking.opened, release: releasing.open };
}

function latch(): { opened: Promise<void>; open(): void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

function withEvidence(field: string, byId: Record<string, string>): Fields[] {
  return Object.entries(byId).map(([id, value]) => ({ id, [field]: value, evidence: `I looked at ${id} again.` }));
}
