import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { z } from 'zod';
import { describeIssues } from '../../protocol/api/problems.ts';

const optionsSchema = z.object({
  only: z.string().optional(),
  usd: z.coerce.number().positive(),
  author: z.string().optional(),
  challenger: z.string().optional(),
  jobs: z.coerce.number().int().positive(),
  out: z.string().transform((path) => resolve(path)),
  yes: z.boolean().optional(),
  verify: z.boolean().optional(),
});

export type Options = z.infer<typeof optionsSchema> & { paths: string[] };

export function parseOptions(): Options {
  const command = new Command('npm run eval --')
    .description('Measures one agent alone against the whole loop, on tasks and reviews with known answers.')
    .argument('[paths...]', 'case files, or folders of them (default: those that come with Hubo)')
    .option('--only <glob>', 'the cases whose names match, such as "js-*"')
    .option('--usd <amount>', 'the budget of each case', '2')
    .option('--author <engine>', "the worker's engine, and in a review the reviewer's")
    .option('--challenger <engine>', "the reviewer's engine, and in a review the critic's")
    .option('--jobs <count>', 'sessions at a time', '4')
    .option('--out <folder>', 'where the run is kept; the same folder resumes it', '.eval')
    .option('--yes', 'accept the cost without being asked')
    .option('--verify', 'only test the cases themselves, which is free')
    .parse();
  const parsed = optionsSchema.safeParse(command.opts());
  if (!parsed.success) throw new Error(`An option is wrong. ${describeIssues(parsed.error.issues)}`);
  const shipped = ['tasks', 'reviews'].map((folder) => join(import.meta.dirname, folder));
  return { ...parsed.data, paths: command.args.length > 0 ? command.args : shipped };
}
