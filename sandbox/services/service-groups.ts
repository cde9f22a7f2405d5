// Runs commands among their services. It starts a checkout's services for the first command that needs them.
import { Mutex } from 'async-mutex';
import type { Config } from '../../protocol/api/config.ts';
import { serviceFailureText } from '../../protocol/text/repository/services.ts';
import type { Launcher } from '../launch.ts';
import { type Command, type CommandResult, notRun } from '../sandbox.ts';
import { type Execute, ServiceGroup } from './services.ts';

interface Place {
  /** Starting, stopping and commands take turns, so that no command loses its services. */
  turns: Mutex;
  group?: ServiceGroup;
  /** The services and variables with which the group was started. */
  terms?: string;
  /** How many callers need the services paused whenever no command runs. */
  pauses: number;
}

export class ServiceGroups {
  /** By the checkout's root. */
  private readonly places = new Map<string, Place>();

  constructor(
    private readonly execute: Execute,
    private readonly launcher: Launcher,
    private readonly config: Config,
  ) {}

  run(command: Command): Promise<CommandResult> {
    return this.inTurn(command.sandboxPaths.root, async (place) => {
      if (place.terms !== termsOf(command)) await end(place);
      await place.group?.resume();
      try {
        return await (command.registries && !place.group?.isUp
          ? this.setUp(place, command)
          : this.runAmong(place, command));
      } finally {
        if (place.pauses) await place.group?.pause();
      }
    });
  }

  async withPaused<T>(root: string, work: () => Promise<T>): Promise<T> {
    const count = (change: number): Promise<void> =>
      this.inTurn(root, async (place) => {
        place.pauses += change;
        await (place.pauses ? place.group?.pause() : place.group?.resume());
      });
    try {
      await count(1);
      return await work();
    } finally {
      await count(-1);
    }
  }

  /** Waits for the command that is using them. */
  async stop(root: string): Promise<void> {
    if (this.places.has(root)) await this.inTurn(root, end);
  }

  async close(): Promise<void> {
    await Promise.all([...this.places.keys()].map((root) => this.stop(root)));
  }

  private async inTurn<T>(root: string, work: (place: Place) => Promise<T>): Promise<T> {
    const place = this.places.get(root) ?? { turns: new Mutex(), pauses: 0 };
    this.places.set(root, place);
    try {
      return await place.turns.runExclusive(() => work(place));
    } finally {
      const isUnused = !place.group && !place.pauses && !place.turns.isLocked();
      if (isUnused && this.places.get(root) === place) this.places.delete(root);
    }
  }

  /** Most services need what set-up installs, but some set-up needs a service. That shows only when it fails. */
  private async setUp(place: Place, command: Command): Promise<CommandResult> {
    const alone = await this.execute(command);
    if (alone.exitCode === 0 || alone.exitCode === null) return alone;
    try {
      const { failure, loopback } = await this.start(place, command);
      if (failure) return { ...alone, output: `${alone.output}\n[${serviceFailureText(failure)}]\n` };
      return await this.execute(command, { loopback });
    } finally {
      await end(place);
    }
  }

  private async runAmong(place: Place, command: Command): Promise<CommandResult> {
    let { group } = place;
    const died = group?.failure ? undefined : group?.died;
    const hasChanged = await group?.updateMirror(command);
    // One that did not get ready is tried again only when a file has changed, since each try can take a minute.
    if (!group || died || (group.failure && hasChanged)) group = await this.start(place, command);

    const { failure, loopback } = group;
    if (failure && !command.mayLackServices) return { ...notRun(serviceFailureText(failure)), serviceFailure: failure };
    const result = await this.execute(command, failure ? {} : { loopback });
    const note = failure
      ? `This ran with no services. ${serviceFailureText(failure)}`
      : died && `The service \`${died.command}\` had died (${died.ending}), so the services were started afresh.`;
    return note ? { ...result, output: `[${note}]\n${result.output}`, serviceFailure: failure } : result;
  }

  private async start(place: Place, command: Command): Promise<ServiceGroup> {
    await end(place);
    const loopback = await this.launcher.openLoopback();
    const group = new ServiceGroup(this.execute, loopback, command.services ?? [], this.config.sandbox.localPorts);
    Object.assign(place, { group, terms: termsOf(command) });
    try {
      await group.start(command);
      return group;
    } catch (error) {
      await end(place);
      throw error;
    }
  }
}

async function end(place: Place): Promise<void> {
  const { group } = place;
  place.group = undefined;
  await group?.stop();
}

function termsOf({ services, env }: Command): string {
  return JSON.stringify([services, env]);
}
