import { type Command, Option } from 'commander';
import {
  addCheckOptions,
  addExamples,
  addOutputOptions,
  addProtectOptions,
  addRememberOption,
  addReviewOutputOptions,
  addTermOptions,
  collect,
  issueNumber,
} from './options.ts';

const starting = () => import('../session/start.ts');

export function addStartCommands(program: Command): void {
  addRun(program.command('run'));
  addReview(program.command('review'));

  const demo = program
    .command('demo')
    .summary('play a session with a scripted model; needs no key')
    .description('Play a short session on a small repository, through a service of its own. The model is scripted.')
    .addArgument(program.createArgument('[mode]').choices(['implement', 'review']).default('implement'))
    .action(async (mode) => (await import('../demo.ts')).demo(mode));
  addExamples(demo, 'hubo demo', 'hubo demo review');
}

function addRun(command: Command): void {
  command
    .summary('implement a task, with a worker and a reviewer')
    .description('Have a worker implement the task until a reviewer agrees. The change lands on the branch hubo/ID.')
    .argument('[task]', 'what to do; - reads standard input')
    .addOption(new Option('--issue <n>', 'take the task from this GitHub issue, through gh').argParser(issueNumber))
    .addOption(new Option('--apply', 'also merge the change into the working tree').conflicts('deliver'))
    .addOption(new Option('--deliver <how>', 'none leaves only the diff').choices(['branch', 'apply', 'none']))
    .action(async (task, flags) => (await starting()).run(task, flags));
  addRequestOptions(command);
  addCheckOptions(command);
  addProtectOptions(command);
  addTermOptions(command);
  addOutputOptions(command);
  addRememberOption(command);
  addExamples(
    command,
    'hubo run "Fix the date parser" --check "npm test" --apply',
    'hubo run --file task.md --protect "test/**" --usd 5',
    'hubo run --issue 12',
    'hubo run "Also accept ISO weeks" --from 3f9a',
  );
}

function addReview(command: Command): void {
  command
    .summary('review a change, with a reviewer and a critic')
    .description('Have a reviewer examine the uncommitted changes, or the target given, until a critic agrees.')
    .argument('[path...]', 'review these files and folders as they stand')
    .option('--base <ref>', 'review the commits since the merge base with this ref')
    .option('--head <ref>', 'with --base, the last commit in place of HEAD')
    .option('--commit <ref>', 'review this one commit')
    .option('--staged', 'review what is staged for the next commit')
    .addOption(
      new Option('--pr <n>', 'review this GitHub pull request, through gh')
        .argParser(issueNumber)
        .conflicts(['base', 'commit', 'staged', 'patch', 'text', 'ref']),
    )
    .option('--patch <file>', 'review this patch; - reads standard input')
    .option('--text <file>', 'review this text, such as a plan; - as above')
    .option('-t, --task <text>', 'what to look at')
    .action(async (paths, flags) => (await starting()).review(paths, flags));
  addRequestOptions(command);
  addCheckOptions(command, 'runs once on the target, for both roles to see');
  addTermOptions(command);
  addOutputOptions(command);
  addRememberOption(command);
  addReviewOutputOptions(command);
  addExamples(
    command,
    'hubo review',
    'hubo review --staged',
    'hubo review --pr 34 --post',
    'hubo review --base main --fail-on high',
    'hubo review src/auth --task "Look for ways past the login"',
    'hubo review --text plan.md --repo .',
    'hubo review --base origin/main --sarif > hubo.sarif',
  );
}

function addRequestOptions(command: Command): void {
  command
    .option('-F, --file <file>', 'read the task from this file')
    .option('-R, --repo <dir>', 'a folder or git URL in place of the current folder')
    .option('--ref <ref>', 'start from this commit, not the working tree')
    .option('--from <id>', 'follow up a session that has ended')
    .option('--attach <file>', 'a picture, text or PDF for both roles; repeatable', collect)
    .option('--python-env <dir>', 'a virtualenv or conda environment to use (default: the active one)')
    .option('--no-python-env', 'do not use the active one')
    .option('--criteria <text>', 'what the work must meet; repeatable', collect)
    .addOption(new Option('-d, --detach', "print the session's id and return").conflicts(['sarif', 'post']));
}
