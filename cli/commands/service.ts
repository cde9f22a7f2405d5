import type { Command } from 'commander';
import { readEnvironment } from '../../settings/environment.ts';

export function addServiceCommands(program: Command): void {
  const serve = async (...parts: ('worker' | 'api')[]) =>
    (await import('../service/serve.ts')).serve(readEnvironment(), parts);
  program.command('serve').action(() => serve('worker', 'api'));
  program.command('api').action(() => serve('api'));
  program.command('worker').action(() => serve('worker'));
}
