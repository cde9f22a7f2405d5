// Keeps the process below its limit of open files. Handling the error is not enough: Temporal's workflow thread needs
// a few descriptors for each task, and Node aborts if it cannot get them.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import type { Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** With a limit this high, Hubo's other limits are reached first, and nothing is counted. */
const AMPLE = 16_384;
/** How many must be free. A program waits early, which leaves room for connections, since those cannot wait. */
const FREE_FOR = { program: 64, connection: 20 };
/** The service at rest, its clients, and what is kept free. */
const BESIDE_SESSIONS = 128;
/** A session's services and agents keep theirs for a whole turn, so waiting for those could never end. */
const PER_SESSION = 32;
/** Connections can stay for ever, so they get only a share, or no program might start again. */
const CONNECTIONS_SHARE = 3 / 8;
const RETRY_MS = 50;
const WARN_AFTER_MS = 60_000;

let limit: number | undefined;
let countAgainAt = 0;
let shortSince: number | undefined;
let heldByConnections = 0;

/** Node raises it to the hard limit as it starts. */
export function descriptorLimit(): number {
  limit ??= Number(execFileSync('/bin/sh', ['-c', 'ulimit -n'], { encoding: 'utf8' })) || Infinity;
  return limit;
}

/** How many sessions this process has the descriptors for. */
export function mostSessionsAtWork(): number {
  if (descriptorLimit() >= AMPLE) return Infinity;
  return Math.max(1, Math.floor((descriptorLimit() - BESIDE_SESSIONS) / PER_SESSION));
}

/** Calls `start` as soon as there is room for a program's pipes. It must open them at once, so that the next count has them. */
export async function withDescriptors<T>(signal: AbortSignal | undefined, start: () => T): Promise<Awaited<T>> {
  while (!hasRoomForProgram()) {
    await sleep(RETRY_MS);
    signal?.throwIfAborted();
  }
  return await start();
}

/** Drops the connections that there is no room for. One that is passed on takes two descriptors. */
export function sparingDescriptors<T extends Server>(server: T, descriptorsEach: 1 | 2): T {
  return server.on('connection', (socket) => {
    heldByConnections += descriptorsEach;
    socket.once('close', () => {
      heldByConnections -= descriptorsEach;
    });
    const isOverShare = descriptorLimit() < AMPLE && heldByConnections > descriptorLimit() * CONNECTIONS_SHARE;
    if (isOverShare || freeDescriptors() < FREE_FOR.connection) socket.destroy();
  });
}

function hasRoomForProgram(): boolean {
  const now = performance.now();
  // Otherwise each of many waiters would count.
  if (now < countAgainAt) return false;
  if (freeDescriptors() >= Math.min(FREE_FOR.program, descriptorLimit() / 4)) {
    shortSince = undefined;
    return true;
  }
  countAgainAt = now + RETRY_MS / 5;
  shortSince ??= now;
  if (now - shortSince > WARN_AFTER_MS) {
    shortSince = now;
    process.emitWarning(`Programs are waiting for file descriptors. Raise the limit of ${limit} (ulimit -Hn).`);
  }
  return false;
}

function freeDescriptors(): number {
  if (descriptorLimit() >= AMPLE) return Infinity;
  try {
    return descriptorLimit() - readdirSync('/dev/fd').length;
  } catch {
    return 0;
  }
}
