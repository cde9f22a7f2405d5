// The operator's limits on the size of a repository and of a session's folder.
import type { Limits } from '../../protocol/api/config.ts';
import { MEGABYTE } from './disk.ts';
import { launch } from './launcher.ts';

const MEASURE_EVERY_MS = 15_000;

/** A sentence that names the limit which so many files pass, or null. */
export function excessOf(limits: Limits, files: number, bytes: number): string | null {
  if (files > limits.repositoryFiles) {
    return `${files} files, and limits.repositoryFiles in config.json allows ${limits.repositoryFiles}`;
  }
  if (bytes <= limits.repositoryMegabytes * MEGABYTE) return null;
  const megabytes = Math.ceil(bytes / MEGABYTE);
  return `${megabytes} MB of files, and limits.repositoryMegabytes in config.json allows ${limits.repositoryMegabytes}`;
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
    private readonly maxMegabytes: number,
  ) {}

  /** A sentence that names the limit if the session was past it when last measured, and still is. */
  async recentExcess(): Promise<string | null> {
    if (this.megabytes > this.maxMegabytes) return this.excess();
    if (Date.now() - this.measuredAt > MEASURE_EVERY_MS) this.excess().catch(() => {});
    return null;
  }

  async excess(): Promise<string | null> {
    this.measuredAt = Date.now();
    this.megabytes = await megabytesIn(this.folder);
    if (!(this.megabytes > this.maxMegabytes)) return null;
    const allowed = `limits.sessionDiskMegabytes in config.json allows ${this.maxMegabytes}`;
    return `The session takes ${Math.ceil(this.megabytes)} MB of disk, and ${allowed}.`;
  }
}
