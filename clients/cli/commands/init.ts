import type { Command } from 'commander';
import { readEnvironment } from '../../../service/settings/environment.ts';
import { addExamples, addSetupOptions, collect, positive } from './options.ts';

export function addInitCommand(program: Command): void {
  const command = program
    .command('init')
    .summary("find and try the project's tests, and write hubo.json")
    .description(
      'Find how the project is set up and tested, run that in the sandbox, and write hubo.json if it works. It needs no model and no key.',
    )
    .option('-y, --yes', 'at a terminal too, write without asking')
    .option('-R, --repo <dir>', 'a folder in place of the current one')
    .option('-c, --check <command>', 'in place of the test command that is found; repeatable', collect)
    .option('--check-timeout <seconds>', 'a check that runs longer has failed', positive)
    .action(async (flags) => (await import('../init.ts')).init(readEnvironment(), flags));
  addSetupOptions(command);
  addExamples(
    command,
    'hubo init',
    'hubo init --setup "npm ci" --check "npm run test:unit" --yes',
    'hubo init --service redis-server --ready "redis-cli ping"',
  );
}
