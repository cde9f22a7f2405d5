import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { z } from 'zod';
import { describeIssues } from '../../protocol/api/problems.ts';

const count = z.coerce.number().int().positive();
const optionsSchema = z.object({
  half: z.enum(['tuning', 'held-back', 'both']),
  only: z.string(),
  author: z.string().optional(),
  challenger: z.string().optional(),
  model: z.string().optional(),
  usd: z.coerce.number().positive(),
  rounds: count,
  solo: z.boolean(),
  jobs: count,
  out: z.string().transform((path) => resolve(path)),
  judgements: z.string().optional(),
  clones: z.string().optional(),
  yes: z.boolean().optional(),
  verify: z.boolean().optional(),
});

export type Options = z.infer<typeof optionsSchema> & { paths: string[] };

export function parseOptions(): Options {
  const command = new Command('npm run eval --')
    .description("Measures the author alone, with Hubo's checks, and in the whole loop, on real commits.")
    .argument('[paths...]', 'case files, or folders of them (default: those that come with Hubo)')
    .option('--half <name>', 'tuning, held-back or both', 'tuning')
    .option('--only <glob>', 'the cases of that half whose names match, such as "go-*"', '*')
    .option('--author <engine>', `the worker's engine, and in a review the reviewer's; "external" prints keys`)
    .option('--challenger <engine>', "the reviewer's engine, and in a review the critic's")
    .option('--model <name>', 'who plays, for the report')
    .option('--usd <amount>', 'the budget of each session', '2')
    .option('--rounds <count>', 'the most rounds of a session', '6')
    .option('--no-solo', 'leave out the second session of each review, in which the reviewer has no checks')
    .option('--jobs <count>', 'cases at a time', '4')
    .option('--out <folder>', 'where the run is kept; the same folder resumes it', '.eval')
    .option('--judgements <file>', "the findings' labels (default: judgements.yaml in the run's folder)")
    .option('--clones <pattern>', 'take the commits from local clones, such as "/src/{owner}/{name}"')
    .option('--yes', 'accept the cost without being asked')
    .option('--verify', 'only test the cases themselves, which is free')
    .parse();
  const parsed = optionsSchema.safeParse(command.opts());
  if (!parsed.success) throw new Error(`An option is wrong. ${describeIssues(parsed.error.issues)}`);
  return { ...parsed.data, paths: command.args.length > 0 ? command.args : [join(import.meta.dirname, 'cases')] };
}
