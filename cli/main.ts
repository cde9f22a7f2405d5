#!/usr/bin/env node
// Each command imports its code when it runs, so that none pays for another's.
import { Command, CommanderError } from 'commander';
import { asPlainText } from '../protocol/transcript.ts';
import { addServiceCommands } from './commands/service.ts';
import { EXIT, UsageError } from './exit.ts';

const program = new Command('hubo').description('Two agents spar over a code change until they agree.').exitOverride();
addServiceCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && EXIT.wrongCall);
  console.error(`hubo: ${asPlainText((error as Error).message)}`);
  process.exit(error instanceof UsageError ? EXIT.wrongCall : EXIT.failed);
}
