#!/usr/bin/env node
// The files in commands/ only declare. Each command imports its code when it runs, which keeps the start fast.
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { asPlainText } from '../../protocol/text/formats/transcript.ts';
import { addInitCommand } from './commands/init.ts';
import { addServiceCommands } from './commands/service.ts';
import { addSessionCommands } from './commands/sessions.ts';
import { addStartCommands } from './commands/start.ts';
import { addTokenCommands } from './commands/tokens.ts';
import { handleOutputErrors, reportFailure } from './exit.ts';

const HELP = `
Get started:
  $ hubo demo
  $ hubo init
  $ hubo run "Fix the date parser" --check "npm test"
  $ hubo review --base main

Exit codes of run, review and watch:
  0    agreed
  1    a review with findings
  2    a wrong call
  3    waiting for a decision
  4    failed or cancelled
  5    agreed, but not delivered as asked
  130  detached; the session goes on`;

handleOutputErrors();

const program = new Command('hubo')
  .description('Two agents spar over a code change until they agree.')
  .version(createRequire(import.meta.url)('hubo/package.json').version)
  .configureOutput({ outputError: (text, write) => write(asPlainText(text).replace(/^error:/, 'hubo:')) })
  .showHelpAfterError('Add --help to see the options and examples.')
  .addHelpText('after', HELP)
  .exitOverride();
addStartCommands(program.commandsGroup('Start a session:'));
addInitCommand(program);
addSessionCommands(program.commandsGroup('Work with sessions (ID may be shortened):'));
addServiceCommands(program.commandsGroup('The service:'));
addTokenCommands(program);
program.helpCommand(false).helpCommand('help [command]', "show a command's options and examples");

await program.parseAsync().catch(reportFailure);
