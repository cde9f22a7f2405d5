import type { Command } from 'commander';
import type { Client } from '../../client.ts';
import { addExamples } from './options.ts';

const connect = async (): Promise<Client> => (await import('../service/connect.ts')).connect();

export function addTokenCommands(program: Command): void {
  const tokens = program.command('token').description("make, list and revoke a team's named tokens");
  addExamples(tokens, 'hubo token create release-bot', 'hubo token list', 'hubo token revoke release-bot');

  tokens
    .command('create <name>')
    .description('print a new token, this once; decisions made with it are recorded under the name')
    .action(async (name) => console.log(await (await connect()).createToken(name)));

  tokens
    .command('list')
    .description('print each name, and when its token was made')
    .action(async () => {
      const all = await (await connect()).listTokens();
      if (!all.length) console.error('No named tokens yet.');
      for (const { name, createdAt } of all) console.log(`${name}\t${createdAt}`);
    });

  tokens
    .command('revoke <name>')
    .description('end a token, and every sign-in that was made with it')
    .action(async (name) => {
      await (await connect()).revokeToken(name);
      console.error(`Revoked ${name}.`);
    });
}
