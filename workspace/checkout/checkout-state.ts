// What a checkout remembers across a restart of the service.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import type { SetupCommand } from '../workspace.ts';
import type { SetupEffect } from './setup-effect.ts';

export interface CheckoutState {
  dependencies: string[];
  /** Those of them that came from the user. */
  copied?: string[];
  /** The user's dependencies that were not copied, since the tree has files in their place. */
  displaced: string[];
  /** The set-up that has run to its end, or null. */
  setup: SetupCommand[] | null;
  effect: SetupEffect;
  /** The tree that set-up ran on, if it began in an empty checkout and nothing has been installed since. */
  freshFor?: string;
}

const CLOCK_TOLERANCE_SECONDS = 10;

/** Only Linux has it. Unlike the time of the boot, it stays when the clock is set, as it is after a virtual machine's sleep. */
const BOOT_ID_FILE = '/proc/sys/kernel/random/boot_id';
const BOOT_ID = existsSync(BOOT_ID_FILE) ? readFileSync(BOOT_ID_FILE, 'utf8') : null;

function bootedAtSeconds(): number {
  return Date.now() / 1000 - uptime();
}

/** Null if the checkout is half made. A checkout is never flushed to disk, so none is trusted after a reboot. */
export function loadState(folder: string): CheckoutState | null {
  try {
    const { bootedAt, bootId, ...state } = JSON.parse(readFileSync(stateFile(folder), 'utf8'));
    const isSameBoot = bootId ? bootId === BOOT_ID : Math.abs(bootedAt - bootedAtSeconds()) < CLOCK_TOLERANCE_SECONDS;
    return isSameBoot ? state : null;
  } catch {
    return null;
  }
}

export function saveState(folder: string, state: CheckoutState): void {
  const file = stateFile(folder);
  writeFileSync(`${file}.new`, JSON.stringify({ ...state, bootedAt: bootedAtSeconds(), bootId: BOOT_ID }));
  renameSync(`${file}.new`, file);
}

export function forgetState(folder: string): void {
  rmSync(stateFile(folder), { force: true });
}

function stateFile(folder: string): string {
  return join(folder, 'state.json');
}
