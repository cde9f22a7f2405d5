// The operator's limits on the size of a repository and of a session's folder.

import type { Limits } from '../../../protocol/api/config.ts';
import type { DiskExcess } from '../../../protocol/repository/blocks.ts';
import type { SizeExcess } from '../../../protocol/repository/failures.ts';
import { MEGABYTE } from './disk.ts';
import { launch } from './launcher.ts';

const MEASURE_EVERY_MS = 15_000;

/** The limit that this many files and bytes exceed, or null. */
export function excessOf(limits: Limits, files: number, bytes: number): SizeExcess | null {
  if (files > limits.repositoryFiles) return { kind: 'files', files, maxFiles: limits.repositoryFiles };
  if (bytes <= limits.repositoryMegabytes * MEGABYTE) return null;
  return { kind: 'megabytes', megabytes: Math.ceil(bytes / MEGABYTE), maxMegabytes: limits.repositoryMegabytes };
}

export async function megabytesIn(folder: string, signal?: AbortSignal): Promise<number> {
  // `du` fails when a file vanishes under it, but its total still stands.
  const output = await launch(['sh', '-c', 'du -sk . 2>/dev/null; true'], { cwd: folder, signal });
  return Number.parseInt(output.toString(), 10) / 1024;
}

/** Watches the size of a session's folder. Measuring walks all of it, so as a rule that is done in the background. */
export class DiskMeter {
  private measuredAt = Date.now();
  private megabytes = 0;

  constructor(
    private readonly folder: string,
    private readonly limits: Limits,
  ) {}

  private get maxMegabytes(): number {
    return this.limits.sessionDiskMegabytes;
  }

  /** Null unless the session was over its limit when last measured, and still is. */
  async recentExcess(): Promise<DiskExcess | null> {
    if (this.megabytes > this.maxMegabytes) return this.excess();
    if (Date.now() - this.measuredAt > MEASURE_EVERY_MS) this.excess().catch(() => {});
    return null;
  }

  async excess(): Promise<DiskExcess | null> {
    this.measuredAt = Date.now();
    this.megabytes = await megabytesIn(this.folder);
    if (!(this.megabytes > this.maxMegabytes)) return null;
    return { megabytes: Math.ceil(this.megabytes), maxMegabytes: this.maxMegabytes };
  }
}
