// A service and a scripted model for benchmarks, and ways to measure them. Memory and CPU time come from /proc.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type Script,
  type ScriptedModel,
  type ScriptOptions,
  startScriptedModel,
} from '../../../demo/scripted-model.ts';
import type { SessionRequest } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { commit, type Files, initRepo } from '../../../test/support/git.ts';
import { processes, type Service, startService } from '../../../test/support/service.ts';

export const MS_PER_TICK = 10;

export type Figures = Record<string, number>;

export interface Run {
  script: Script;
  session: Session;
  startedAt: number;
  wallMs: number;
}

export class Rig {
  private readonly folder = mkdtempSync(join(tmpdir(), 'hubo-bench-'));
  /** Remembered, since finding them takes longer than a step. */
  private writers?: number[];

  private constructor(
    readonly model: ScriptedModel,
    readonly service: Service,
  ) {}

  static async measure(
    work: (rig: Rig) => Promise<Figures>,
    config?: (model: ScriptedModel) => object,
  ): Promise<Figures> {
    const model = await startScriptedModel();
    const rig = new Rig(model, await startService({ model, config: config?.(model) }));
    try {
      const figures = await work(rig);
      if (model.problems.length) throw new Error(model.problems[0]);
      return figures;
    } finally {
      await Promise.all([rig.service.stop(), model.close()]);
      rmSync(rig.folder, { recursive: true, force: true });
    }
  }

  repo(files: Files = { 'a.txt': 'one\n' }): string {
    return commit(initRepo(mkdtempSync(join(this.folder, 'repo-'))), files);
  }

  /** Plays a session until it has this status. */
  async play(scripts: ScriptOptions, request: SessionRequest = {}, status = 'agreed'): Promise<Run> {
    const { client } = this.service;
    const script = this.model.script(scripts);
    const body = {
      ...request,
      repo: request.repo ?? this.repo(),
      task: `${request.task ?? 'Change it.'} ${script.tag}`,
    };
    const startedAt = performance.now();
    let session = await client.start(body);
    while (session.status === 'running') session = await client.get(session.id, 60);
    if (session.status !== status)
      throw new Error(`${session.status}: ${JSON.stringify(session.escalation ?? session.failure)}`);
    return { script, session, startedAt, wallMs: performance.now() - startedAt };
  }

  /** The service and Temporal, without the commands that they run. */
  private ownPids(): number[] {
    const pid = this.service.processes.get('serve')?.pid ?? 0;
    const helpers = processes().filter(({ parent, command }) => parent === pid && !command.includes('bwrap'));
    return [pid, ...helpers.map((helper) => helper.pid)];
  }

  /** Resident, with each shared page counted once. */
  megabytes(): number {
    return (
      sum(this.ownPids().map((pid) => Number(/^Pss: +(\d+)/m.exec(procFile(pid, 'smaps_rollup'))?.[1] ?? 0))) / 1024
    );
  }

  /** To disk, by the service and Temporal. */
  bytesWritten(): number {
    this.writers ??= this.ownPids();
    return sum(this.writers.map((pid) => Number(/^write_bytes: (\d+)/m.exec(procFile(pid, 'io'))?.[1] ?? 0)));
  }

  cpuMs(): number {
    const ticksOf = (pid: number): string[] => procFile(pid, 'stat').split(') ')[1]?.split(' ').slice(11, 13) ?? [];
    return MS_PER_TICK * sum(this.ownPids().flatMap(ticksOf).map(Number));
  }
}

export function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return ''; // It has just ended.
  }
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function percentile(values: number[], share = 0.5): number {
  return values.toSorted((a, b) => a - b)[Math.min(Math.floor(share * values.length), values.length - 1)] ?? Number.NaN;
}

export async function timesOf(repeats: number, work: (count: number) => unknown): Promise<number[]> {
  const times: number[] = [];
  for (let count = 0; count < repeats; count += 1) {
    const startedAt = performance.now();
    await work(count);
    times.push(performance.now() - startedAt);
  }
  return times;
}

/** The time from each model call to the next. */
export function gapsOf({ requests }: Pick<Script, 'requests'>): number[] {
  return requests.slice(1).map(({ at }, index) => at - (requests[index]?.at ?? 0));
}
