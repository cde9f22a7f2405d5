// Runs the service, or one part of it, in this process until a signal ends it.
import type { Environment } from '../../settings/environment.ts';
import { EXIT } from '../exit.ts';
import { recordThisProcess, STOP_TIMEOUT_MS } from './processes.ts';

interface Running {
  stop(): Promise<void>;
  signInUrl?(): Promise<string>;
}

const STARTERS = {
  worker: async () => (await import('../../worker/main.ts')).startWorker,
  api: async () => (await import('../../api/main.ts')).startApi,
};
export type Part = keyof typeof STARTERS;

/** The parts start in the order given, without waiting for each other. The first one's failure is the one told. */
export async function serve(environment: Environment, parts: Part[]): Promise<never> {
  const stopRequested = stopSignal(environment);
  recordThisProcess(environment.home, parts.includes('api') ? environment.url : null);

  const starters = await Promise.all(parts.map((part) => STARTERS[part]()));
  const starts = await Promise.allSettled<Running>(starters.map((start) => start(environment)));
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
  const web = await running.find((part) => part.signInUrl)?.signInUrl?.();
  console.log('Hubo is running.');
  if (web) console.log(`  Web       ${web}\n  API       ${environment.url}`);
  console.log(`  Temporal  ${environment.temporalUiUrl}\n  Home      ${environment.home}`);
}

/** After the start, which none of them prevents: a session that needs a missing piece waits, and says the same. */
async function warnOfMissingPieces(environment: Environment): Promise<void> {
  const [{ diagnose }, { loadConfig }] = await Promise.all([
    import('../../worker/doctor.ts'),
    import('../../settings/config.ts'),
  ]);
  for (const { name, ok, detail, remedy } of await diagnose(environment, loadConfig(environment))) {
    if (!ok) console.error(`Warning: ${name}: ${detail}. ${remedy}`);
  }
}

// A repeated signal does not hurry the stop: under npm one Ctrl-C arrives twice, from the terminal and from npm.
function stopSignal({ stopGraceMs }: Environment): Promise<void> {
  const signalled = new Promise<void>((resolve) => {
    process.on('SIGINT', resolve).on('SIGTERM', resolve);
    // A parent that holds an IPC channel, as the demo does, takes its service along when it dies.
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
