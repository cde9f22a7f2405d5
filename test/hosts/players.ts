// Answers the requests of a host's subagents, or of an agent that Hubo has started, as a model that does what it is told.
import type { ScriptedReply } from '../../demo/replies.ts';

const BRIEF = /You play one role in a Hubo session.{0,40}?(?:(hubo_[0-9a-f]{48})|nobody)/s;
const WAKE = /Your turn\.|Call hubo_play with no arguments/;

export class Players {
  /** By role: what is left of its script, the tools that it was offered, and its last request. */
  private scripts: Record<string, ScriptedReply[]> = {};
  seen: Record<string, { tools: string[]; prompt: string }> = {};
  /** The calls to the host's own tools that the first agent has yet to try, once it has been told its role. */
  mischief = [];
  private isInMischief = false;

  constructor(private readonly host) {}

  script(scripts: Record<string, ScriptedReply[]>, mischief = []): void {
    Object.assign(this, { scripts: structuredClone(scripts), seen: {}, mischief: [...mischief] });
  }

  /** False if the request is the main agent's, which has the brief only in a tool's result. */
  answer({ prompt, tools, turns, reply }): boolean {
    const firstReply = turns.findIndex(({ kind }) => kind === 'assistant');
    const opening = turns.slice(0, firstReply < 0 ? undefined : firstReply);
    const brief = opening.map(({ text }) => text.match(BRIEF)).find(Boolean);
    if (!brief) return false;
    const use = (call): true => reply('', call) ?? true;

    const tool = tools.find(({ name }) => name.endsWith('hubo_play'));
    if (!tool && firstReply < 0 && this.host.findPlay) return use(this.host.findPlay);
    const play = (fields): true => {
      const input = { key: brief[1], ...fields };
      return use(tool ? { ...tool, input } : this.host.call('hubo_play', input));
    };
    const role = prompt.match(/Hubo role: (\w+)/)?.[1];
    if (role) this.seen[role] = { tools: tools.map(({ name }) => name), prompt };
    if (role && this.mischief.length) {
      this.isInMischief = true;
      return use(this.mischief.shift());
    }
    if (this.isInMischief) {
      this.isInMischief = false;
      return play({});
    }

    const news = turns.slice(turns.findLastIndex(({ kind }) => kind === 'assistant') + 1);
    const said = news.map(({ text }) => text.replaceAll('\\', '')).join('\n');
    const next = said.match(/.*Next: ([^.]*)/s)?.[1];
    if (!next && role && !WAKE.test(said)) throw new Error(`The ${role} got no answer from Hubo, but: ${said}`);
    const isWoken = WAKE.test(said.slice(said.lastIndexOf('Next: ') + 1)) && !/with step|resume/.test(next);
    if (!next || isWoken || next.includes('still at work')) return play({});
    const [, resume] = next.match(/resume "(.*?)"/) ?? [];
    if (resume) return play({ resume });
    const [, step] = next.match(/with step (\d+)/) ?? [];
    if (step) return play({ step: Number(step), calls: this.scripts[role].shift().calls });
    return reply('Done') ?? true;
  }
}
