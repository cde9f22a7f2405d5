// The agents that this worker has started. Each is only a client of `POST /play`, so nothing here is journalled: after
// a crash or a failure a new one joins, and its first move tells it all that it needs.
import { rmSync } from 'node:fs';
import { roleOf } from '../../protocol/ledger/ledger.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import { isUndecided } from '../../protocol/ledger/phases.ts';
import { oneLine } from '../../protocol/text/shorten.ts';
import type { Context } from '../../service/context.ts';
import { Blocked, messageOf } from '../../service/errors.ts';
import { agentOf, joinAs, newKey, noteTakeover } from '../../store/access/joined-agents.ts';
import { SessionGone } from '../../store/store.ts';
import type { AgentAttempt, AgentServices } from '../attempt.ts';
import { AgentFailed, type Talk } from './process.ts';
import { isInstalled, type Program, programOf } from './programs.ts';
import { setStage, stagesFolder } from './stage.ts';

const MAX_STOPS = 5;
/** About six hours of waiting, which outlasts a limit that is lifted every five. */
const MAX_LIMITS = 30;
const LONGEST_RETRY_MS = 15 * 60_000;
const FULL_RETRY_MS = 2000;
/** An agent that has had nothing to do for this long is ended, and a new one joins when there is work again. */
const IDLE_MS = 60 * 60_000;
/** The programs give these causes only in words. */
const LIMIT =
  /usage limit|rate.?limit|limit (?:reached|exceeded)|(?:hit|reached) your .{0,30}limit|quota|too many requests|overloaded|(?<![:\w])(?:429|503|529)\b(?!:\d)/i;
const NO_LOGIN =
  /\blog(?:ged)?[ -]?in\b|\bsign(?:ed)?[ -]in\b|unauthori[sz]ed|authenticat|api.?key|token.{0,20}(?:expired|revoked)|\b401\b/i;

const PLAY = 'Call hubo_play with no arguments, and do what its answers say until one tells you to stop.';
const PROMPTS = {
  first: `You play one role in a Hubo session, with nobody to ask, and hubo_play is your only tool. ${PLAY}`,
  again: `It is your turn again. ${PLAY}`,
  reminder: `You stopped without a report, and only submit_report ends your turn. ${PLAY}`,
};

interface Player {
  engine: string;
  dismissal: AbortController;
  idle: NodeJS.Timeout;
  /** Absent until its program is started, and after that has failed. */
  running?: { talk: Promise<Talk>; end: AbortController };
  isAtWork: boolean;
  /** The workflow to wake when it stops. */
  workflowId: string;
  tally: Tally;
}

/** How it has fared in one turn, since the last decision. */
interface Tally {
  of: string;
  stops: number;
  limits: number;
  retryAt: number;
  needsLogin: boolean;
  said: string;
}

type Agents = AgentServices['agents'];

export class StartedAgents implements Agents {
  private readonly players = new Map<string, Player>();

  constructor(private readonly context: Context) {
    rmSync(stagesFolder(context), { recursive: true, force: true });
  }

  async attend(attempt: AgentAttempt, side: Side, workflowId: string): ReturnType<Agents['attend']> {
    const { ledger, services } = attempt;
    const player = this.playerOf(attempt, side);
    player.workflowId = workflowId;
    player.idle.refresh();
    if (player.isAtWork) return undefined;

    const of = `${ledger.turn} ${ledger.counts.escalations}`;
    if (player.tally.of !== of) player.tally = newTally(of);
    const { stops, limits, retryAt, needsLogin, said } = player.tally;
    const program = programOf(services.config, player.engine);
    const who = { role: roleOf(ledger, side), agent: player.engine };
    if (needsLogin) throw new Blocked({ kind: 'agent_not_logged_in', ...who, login: program.login, said });
    if (stops >= MAX_STOPS || limits >= MAX_LIMITS)
      throw new Blocked({ kind: 'agent_stopped', ...who, count: stops + limits, said });
    if (retryAt > Date.now()) {
      return {
        reason: `Waiting out a limit of ${player.engine}: ${oneLine(said)}`,
        ms: Math.max(retryAt - Date.now(), 1),
      };
    }
    // Sessions that wait for an agent are not in the queue, so it does not bound these programs.
    const { sessions } = services.config.concurrency;
    if ([...this.players.values()].filter(({ isAtWork }) => isAtWork).length >= sessions) {
      return { reason: `concurrency.sessions lets ${sessions} agents work at once.`, ms: FULL_RETRY_MS };
    }
    if (!player.running && !(await isInstalled(program))) {
      throw new Blocked({ kind: 'agent_not_installed', ...who, program: program.file });
    }

    const prompt = player.running ? (stops ? PROMPTS.reminder : PROMPTS.again) : PROMPTS.first;
    player.running ??= await this.start(attempt, side, program, player.dismissal.signal);
    void this.work(attempt.id, player, player.running, prompt);
    return undefined;
  }

  close(): void {
    for (const { dismissal } of this.players.values()) dismissal.abort();
  }

  private async start(
    attempt: AgentAttempt,
    side: Side,
    program: Program,
    dismissal: AbortSignal,
  ): Promise<NonNullable<Player['running']>> {
    const key = newKey(attempt.id);
    await attempt.change((draft) => {
      if (!agentOf(draft.state, side).isNew) noteTakeover(draft, side);
      joinAs(draft, side, key);
    });
    const end = new AbortController();
    const signal = AbortSignal.any([dismissal, end.signal]);
    return { end, talk: setStage(this.context, key, signal).then((stage) => program.start(stage)) };
  }

  private async work(
    id: string,
    player: Player,
    running: NonNullable<Player['running']>,
    prompt: string,
  ): Promise<void> {
    const { tally } = player;
    const { outbox, redact, warn } = this.context;
    player.isAtWork = true;
    let [said, failure] = ['', undefined as unknown];
    try {
      said = await (await running.talk)(prompt);
    } catch (error) {
      [said, failure] = [messageOf(error), error];
      running.end.abort();
      player.running = undefined;
    }
    tally.said = await redact(said);
    // Some programs end their turn as usual at a limit, and say so in their last words.
    if (LIMIT.test(said)) tally.retryAt = Date.now() + Math.min(1000 * 4 ** tally.limits++, LONGEST_RETRY_MS);
    else if (failure instanceof AgentFailed && (failure.needsLogin || NO_LOGIN.test(said))) tally.needsLogin = true;
    if (!tally.needsLogin && !(failure && LIMIT.test(said))) tally.stops += 1;
    player.isAtWork = false;
    if (!player.dismissal.signal.aborted) await outbox.wake(player.workflowId).catch((error) => warn(id, error));
  }

  private playerOf({ id, ledger, state }: AgentAttempt, side: Side): Player {
    const [name, engine] = [`${id} ${side}`, ledger.terms.engines[side]];
    const known = this.players.get(name);
    if (known?.engine === engine) return known;
    known?.dismissal.abort();

    const dismissal = new AbortController();
    const idle = setTimeout(() => dismissal.abort(), IDLE_MS);
    const player: Player = { engine, dismissal, idle, isAtWork: false, workflowId: '', tally: newTally('') };
    this.players.set(name, player);
    dismissal.signal.addEventListener('abort', () => {
      clearTimeout(idle);
      this.players.delete(name);
    });
    void this.whileNeeded(id, side, player, state.owner?.epoch).then(() => dismissal.abort());
    return player;
  }

  private async whileNeeded(id: string, side: Side, { engine, dismissal }: Player, epoch?: number): Promise<void> {
    const { store } = this.context;
    for await (const _ of store.watch(id, dismissal.signal)) {
      // An absent database is no reason to end an agent.
      const state = await store.state(id).catch((error) => (error instanceof SessionGone ? null : undefined));
      if (state === undefined) continue;
      if (!state || state.owner?.epoch !== epoch) return;
      const { ledger } = state;
      const hangs = ledger.phase === side && ledger.escalation?.cause.kind === 'agent_absent';
      if (hangs || !isUndecided(ledger) || ledger.terms.engines[side] !== engine) return;
    }
  }
}

function newTally(of: string): Tally {
  return { of, stops: 0, limits: 0, retryAt: 0, needsLogin: false, said: '' };
}
