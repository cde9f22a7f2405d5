// A role's or delegate's conversation in the journal. Changes are made here in memory, and `save` stores them together.

import type { Image, Message, ModelMessage, ToolCall } from '../../protocol/conversation.ts';
import type { TurnLog } from '../../protocol/ledger/exchange/exchange.ts';
import { roleOf } from '../../protocol/ledger/ledger.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import {
  appendMessages,
  type ConversationKey,
  readConversation,
  readMessages,
  writeConversation,
  writePrompt,
} from '../../store/conversations.ts';
import type { Draft } from '../../store/draft.ts';
import type { TreeMark } from '../../workspace/git/activity.ts';
import type { AgentAttempt } from '../attempt.ts';
import { type Coverage, newCoverage } from '../briefing/coverage.ts';
import { promptOf } from '../prompts/prompt.ts';

export interface ConversationState {
  side: Side;
  /** What a delegate was asked to do, and in the end what it answered. */
  delegation: { task: string; conclusion: string | null } | null;
  promptHash: string;
  /** The last turn that it was briefed for. */
  turn: number;
  /** How many entries of the exchange it has been given, and how many escalations had happened by then. */
  entriesHeard: number;
  escalationsHeard: number;
  /** Where the current segment begins. Earlier messages are no longer sent. */
  firstSeq: number;
  /** The engine that made the replies from `nativeSeq` on. Earlier ones are sent without their reasoning. */
  engine: string;
  nativeSeq: number;
  /** The call whose command has started and has no result yet. */
  running: string | null;
  /** Refused or unfinished reports in this turn. */
  refusedReports: number;
  /** The place from which repeated calls count, which a decision moves on. */
  repetitionFrom?: number;
  turnLog: TurnLog;
  coverage: Coverage;
  /** The files of instructions that it has been given. */
  instructed?: string[];
  /** The size of the context at the last reply. */
  contextTokens: number;
  lastCallAt: number | null;
  /** Set when the next request must begin a new segment. */
  renewal: { summary: string | null } | null;
  /** New segments since the last reply. */
  renewals: number;
  /** The user's working tree as it was in this turn, if an agent that may reach it plays the role. */
  watch?: TreeMark & { turn: number };
}

export class Conversation {
  private savedSeq: number;

  private constructor(
    private readonly key: ConversationKey,
    readonly state: ConversationState,
    /** Those of the current segment. */
    public messages: Message[],
    readonly role: string,
  ) {
    this.savedSeq = this.nextSeq;
  }

  static async load(attempt: AgentAttempt, id: string): Promise<Conversation | undefined> {
    const { db } = attempt.services.store;
    const key = { session_id: attempt.id, id };
    const state = await readConversation<ConversationState>(db, key);
    if (!state) return undefined;
    return new Conversation(key, state, await readMessages(db, key, state.firstSeq), nameOf(attempt, state));
  }

  static async create(attempt: AgentAttempt, id: string, side: Side, task?: string): Promise<Conversation> {
    const prompt = promptOf(attempt.ledger.mode, side, task !== undefined);
    const state: ConversationState = {
      side,
      delegation: task === undefined ? null : { task, conclusion: null },
      promptHash: await writePrompt(attempt.services.store.db, prompt),
      turn: 0,
      entriesHeard: 0,
      escalationsHeard: 0,
      firstSeq: 0,
      engine: '',
      nativeSeq: 0,
      running: null,
      refusedReports: 0,
      turnLog: { filesRead: [], commands: [] },
      coverage: newCoverage(),
      contextTokens: 0,
      lastCallAt: null,
      renewal: null,
      renewals: 0,
    };
    return new Conversation({ session_id: attempt.id, id }, state, [], nameOf(attempt, state));
  }

  get id(): string {
    return this.key.id;
  }

  get nextSeq(): number {
    return this.state.firstSeq + this.messages.length;
  }

  /** The last reply, and all that came after it. Empty before the first. */
  get lastExchange(): [] | [ModelMessage, ...Message[]] {
    const at = this.messages.findLastIndex(({ role }) => role === 'model');
    return at < 0 ? [] : (this.messages.slice(at) as [ModelMessage, ...Message[]]);
  }

  /** The calls of the last reply that have no result yet. Results are stored in the order of their calls. */
  get pendingCalls(): ToolCall[] {
    const [reply, ...after] = this.lastExchange;
    return reply?.calls.slice(after.filter(({ role }) => role === 'result').length) ?? [];
  }

  tell(text: string): void {
    this.messages.push({ role: 'user', text });
  }

  announceTurn(text: string, images?: Image[]): void {
    this.messages.push({ role: 'user', text, images, beginsTurn: true });
  }

  answer(call: ToolCall, text: string, isError = false): void {
    this.messages.push({ role: 'result', result: { callId: call.id, text, isError } });
  }

  beginSegment(messages: Message[]): void {
    this.state.firstSeq = this.savedSeq;
    this.state.nativeSeq = this.savedSeq + messages.length;
    this.messages = messages;
  }

  /** Stores what is new in one transaction with `also`. */
  async save(attempt: AgentAttempt, also?: (draft: Draft) => void | Promise<void>): Promise<void> {
    await attempt.change(async (draft) => {
      await also?.(draft);
      await appendMessages(draft.db, this.key, this.savedSeq, this.messages.slice(this.savedSeq - this.state.firstSeq));
      await writeConversation(draft.db, this.key, this.state);
    });
    this.savedSeq = this.nextSeq;
  }
}

function nameOf({ ledger }: AgentAttempt, { delegation, side }: ConversationState): string {
  return delegation ? 'delegate' : roleOf(ledger, side);
}
