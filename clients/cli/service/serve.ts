// Runs the service, or one part of it, in this process until a signal ends it.
import { setImmediate } from 'node:timers/promises';
import type { Environment } from '../../../service/settings/environment.ts';
import { EXIT } from '../exit.ts';
import { offerToAllowSandbox } from './allow-sandbox.ts';
import { recordThisProcess, STOP_TIMEOUT_MS } from './processes.ts';

interface Running {
  stop(): Promise<void>;
  signInUrl?(): Promise<string>;
}

const STARTERS = {
  worker: async () => (await import('../../../worker/main.ts')).startWorker,
  api: async () => (await import('../../../api/main.ts')).startApi,
};
export type Part = keyof typeof STARTERS;

/** The parts start in the order given, without waiting for each other. If several fail, the first is reported. */
export async function serve(environment: Environment, parts: Part[]): Promise<never> {
  if (parts.includes('worker')) await offerToAllowSandbox(environment);
  const stopRequested = stopSignal(environment);
  recordThisProcess(environment.home, parts.includes('api') ? environment.url : null);

  const starters = await Promise.all(parts.map((part) => STARTERS[part]()));
  const starting: Promise<Running>[] = [];
  for (const start of starters) {
    starting.push(start(environment));
    // A worker fails at once if another service has locked the home. The API must then not take that service's port.
    if (starting.length === 1) await Promise.race([starting[0], setImmediate()]);
  }
  const starts = await Promise.allSettled(starting);
  const running = starts.flatMap((start) => (start.status === 'fulfilled' ? [start.value] : []));
  try {
    for (const start of starts) if (start.status === 'rejected') throw start.reason;
    await announce(environment, running);
    if (parts.includes('worker')) await warnOfMissingPieces(environment);
    await stopRequested;
  } finally {
    await Promise.all(running.map((part) => part.stop()));
  }
  process.exit(0);
}

async function announce(environment: Environment, running: Running[]): Promise<void> {
  const api = running.find((part) => part.signInUrl);
  // An API on its own belongs to a cluster, whose logs others read, so no sign-in link is logged there.
  const web = api && (running.length > 1 || process.stdout.isTTY ? await api.signInUrl?.() : environment.url);
  console.log('Hubo is running.');
  if (web) console.log(`  Web       ${web}\n  API       ${environment.url}`);
  console.log(`  Temporal  ${environment.temporalUiUrl}\n  Home      ${environment.home}`);
}

/** A missing piece does not prevent the start. A session that needs it waits, and gives the same message. */
async function warnOfMissingPieces(environment: Environment): Promise<void> {
  const [{ diagnose }, { loadConfig }] = await Promise.all([
    import('../../../worker/doctor.ts'),
    import('../../../service/settings/config.ts'),
  ]);
  for (const { name, ok, detail, remedy } of await diagnose(environment, loadConfig(environment))) {
    if (!ok) console.error(`Warning: ${name}: ${detail}. ${remedy}`);
  }
}

// A repeated signal does not hurry the stop: under npm one Ctrl-C arrives twice, from the terminal and from npm.
function stopSignal({ stopGraceMs }: Environment): Promise<void> {
  const signalled = new Promise<void>((resolve) => {
    process.on('SIGINT', resolve).on('SIGTERM', resolve);
    // A parent that holds an IPC channel, as the demo does, stops its service by exiting.
    process.on('disconnect', resolve);
    if (process.connected === false) resolve();
  });
  return signalled.then(() => {
    setTimeout(() => {
      console.error('hubo: The service did not stop in time, and was ended. Its sessions go on at the next start.');
      process.exit(EXIT.failed);
    }, stopGraceMs + STOP_TIMEOUT_MS);
  });
}
