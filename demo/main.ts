// The process that `hubo demo` starts, with the mode as its argument. Only the model is scripted. Everything else is
// real, and runs in a folder that is removed afterwards.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EXIT, handleOutputErrors, reportFailure } from '../clients/cli/exit.ts';
import { clientOf } from '../clients/cli/service/connect.ts';
import { launch } from '../clients/cli/service/launch.ts';
import { stopProcesses } from '../clients/cli/service/stop.ts';
import { askUser, printQuestion } from '../clients/cli/session/ask.ts';
import { type Answer, follow } from '../clients/cli/session/follow.ts';
import { printDiff } from '../clients/cli/session/read.ts';
import { printSessionLink } from '../clients/cli/session/watch.ts';
import { catchInterruption } from '../clients/cli/terminal/interruption.ts';
import { print } from '../clients/cli/terminal/layout.ts';
import { canAsk, prompter } from '../clients/cli/terminal/prompt.ts';
import { printOutcome } from '../clients/cli/terminal/reports.ts';
import type { Client } from '../clients/client.ts';
import type { Mode, SessionRequest } from '../protocol/api/request.ts';
import type { Escalation } from '../protocol/api/session.ts';
import { MODES } from '../protocol/ledger/modes.ts';
import { implementStory } from './implement-story.ts';
import { isolatedVariables } from './isolation.ts';
import { createRepository } from './repository.ts';
import { reviewStory } from './review-story.ts';
import { startScriptedModel } from './scripted-model.ts';

const STORIES = { implement: implementStory, review: reviewStory };
/** Slow enough for a person to follow. */
const PACE_MS = 1200;

const NOTICE =
  'This is a demo. The model is scripted: its replies were written in advance, and cost nothing. ' +
  'The service, Temporal, git, the sandbox and the checks are real, and run in a temporary folder.\n';

const REAL_COMMANDS: Record<Mode, string> = { implement: 'hubo run "your task"', review: 'hubo review' };

handleOutputErrors();
await demo(process.argv[2] as Mode).catch(reportFailure);

async function demo(mode: Mode): Promise<void> {
  const { request, uncommitted, roles } = STORIES[mode];
  const signal = AbortSignal.any([catchInterruption().signal, parentExit()]);
  print(process.stderr, NOTICE);

  const model = await startScriptedModel();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hubo-demo-')));
  const [home, repo] = [join(folder, 'home'), join(folder, 'split-bill')];
  try {
    model.script({ ...roles, tag: request.task, paceMs: canAsk() ? PACE_MS : 0 });
    createRepository(repo, uncommitted);
    mkdirSync(home, { mode: 0o700 });
    writeFileSync(join(home, 'config.json'), JSON.stringify({ prices: { scripted: { input: 0, output: 0 } } }));
    const variables = await isolatedVariables(home, model);
    await launch(variables, signal);
    await play(
      clientOf(variables),
      { ...request, repo, task: `${request.task} (Demo: the model is scripted.)` },
      signal,
    );
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode ??= EXIT.detached;
  } finally {
    await stopProcesses(home);
    await model.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Aborts if `hubo demo` is killed, which closes the IPC channel. The demo then cleans up and ends too. */
function parentExit(): AbortSignal {
  const controller = new AbortController();
  process.on('disconnect', () => controller.abort());
  if (process.connected === false) controller.abort();
  process.channel?.unref();
  return controller.signal;
}

async function play(client: Client, request: SessionRequest, signal: AbortSignal): Promise<void> {
  const session = await client.start(request);
  print(process.stderr, `Task: ${request.task}\n`);
  await printSessionLink(client, session);
  const latest = await follow(client, session, { answer: canAsk() ? askUser : answerAutomatically, signal });
  signal.throwIfAborted();

  printOutcome(process.stdout, latest);
  process.exitCode = latest.status === 'agreed' ? EXIT.agreed : EXIT.failed;
  if (latest.status !== 'agreed') return;
  if (MODES[latest.mode].delivers) {
    console.log();
    printDiff(await client.diff(latest.id));
  }
  const next = REAL_COMMANDS[latest.mode];
  print(process.stderr, `\nFor the real thing, set ANTHROPIC_API_KEY and, in a repository of yours: ${next}`);
  if (!canAsk()) return;
  console.error(`\nUntil the demo ends, you can look around:\n${await client.signInUrl(latest.id)}`);
  console.error(`${latest.links.temporal}\n`);
  await prompter(signal).line('Press Enter to end it');
}

async function answerAutomatically(escalation: Escalation): Promise<Answer> {
  // Any other kind is a real problem of this machine, such as a missing sandbox.
  if (escalation.kind !== 'question') return 'leave';
  const [text] = escalation.options;
  printQuestion(escalation);
  print(process.stderr, `There is no terminal to ask at, so the demo answers by itself: ${text}`);
  return { text };
}
