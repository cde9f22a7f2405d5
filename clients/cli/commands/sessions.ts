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
  positive,
} from './options.ts';

const reading = () => import('../session/read.ts');
const steering = () => import('../session/steer.ts');

const STATUSES = ['running', 'waiting', 'agreed', 'cancelled', 'failed'];
const REMEMBER = ['--remember', 'add it to `decisions` in hubo.json, for later sessions'] as const;
const AS_JSON = ['--json', 'print the session as JSON'] as const;

export function addSessionCommands(program: Command): void {
  const add = (usage: string, description: string, ...examples: string[]): Command =>
    addExamples(program.command(usage).description(description), ...examples);

  add(
    'list [words...]',
    'list or search sessions, newest first',
    'hubo list',
    'hubo list timezone --repo .',
    'hubo list --since 7d',
    'hubo list --status waiting --json',
  )
    .addOption(new Option('-s, --status <status>', 'only these').choices(STATUSES))
    .option('-R, --repo <dir>', 'only those in this repository')
    .option('--since <when>', 'today, 12h, 7d, 4w or a date; also totals the cost')
    .option('-L, --limit <n>', 'at most so many', positive, 30)
    .option('--json', 'print the sessions as a JSON array')
    .action(async (words, flags) => (await import('../session/list.ts')).list(words, flags));

  add('show <id>', 'show how a session stands', 'hubo show 3f9a')
    .option(...AS_JSON)
    .action(async (id, flags) => (await reading()).show(id, flags));

  const watch = add('watch <id>', 'follow a session until it ends or waits', 'hubo watch 3f9a');
  addOutputOptions(watch);
  addRememberOption(watch);
  addReviewOutputOptions(watch);
  watch.action(async (id, flags) => (await import('../session/watch.ts')).watch(id, flags));

  addDecide(program.command('decide'));

  add(
    'dismiss <id> <finding...>',
    "dismiss an agreed review's findings",
    'hubo dismiss 3f9a F2 --reason "Ids are case-sensitive" --remember',
  )
    .option('--reason <text>', 'why they are no defects')
    .option(...REMEMBER)
    .option(...AS_JSON)
    .action(async (id, ids, flags) => (await import('../session/dismiss.ts')).dismiss(id, ids, flags));

  add('note <id> <text>', 'tell both roles something', 'hubo note 3f9a "Keep the public API as it is"')
    .option(...AS_JSON)
    .action(async (id, text, flags) => (await steering()).note(id, text, flags));

  add('diff <id>', 'print the change so far', 'hubo diff 3f9a', 'hubo diff 3f9a | git apply')
    .option('--own', 'in a follow-up, leave out the earlier changes that were not applied')
    .action(async (id, flags) => (await reading()).diff(id, flags));

  add('transcript <id>', 'print the whole exchange as Markdown', 'hubo transcript 3f9a | less').action(async (id) =>
    (await reading()).transcript(id),
  );

  add('web [id]', 'print a link that signs a browser in', 'hubo web', 'xdg-open "$(hubo web 3f9a)"').action(
    async (id) => (await reading()).web(id),
  );

  add('apply <id>', 'merge the change into the working tree', 'hubo apply 3f9a')
    .option(...AS_JSON)
    .action(async (id, flags) => (await steering()).apply(id, flags));

  addCommitOptions(
    add('commit <id>', 'commit the change on a new branch, with your own git', 'hubo commit 3f9a --branch fix-dates'),
  ).action(async (id, flags) => (await import('../merge/commit.ts')).commit(id, flags));

  addCommitOptions(add('pr <id>', 'commit, push, and open a pull request with gh', 'hubo pr 3f9a --draft'))
    .option('--base <branch>', 'merge into this branch in place of the one that you are on')
    .option('--draft', 'open it as a draft')
    .action(async (id, flags) => (await import('../merge/pull-request.ts')).pullRequest(id, flags));

  add('cancel <id>', 'end a session, and keep its diff', 'hubo cancel 3f9a')
    .option(...AS_JSON)
    .action(async (id, flags) => (await steering()).cancel(id, flags));

  add('delete <id>', 'delete an ended session and all its data', 'hubo delete 3f9a')
    .option('-y, --yes', 'do not ask first at a terminal')
    .action(async (id, flags) => (await steering()).remove(id, flags));
}

function addCommitOptions(command: Command): Command {
  return command
    .option('-b, --branch <name>', "in place of a name from the commit's subject")
    .option('-y, --yes', 'do not ask before running changed hooks, or pushing your own commits')
    .addHelpText(
      'after',
      '\nYour working tree, index and HEAD stay as they are, and uncommitted work is left out.\n' +
        'Run it again, also for a follow-up, to update what it made.',
    );
}

function addDecide(command: Command): void {
  command
    .summary('answer what a session is waiting for')
    .description(
      'Answer the open escalation. A question needs text, a stalemate text or rulings, and a spent budget a higher ' +
        'limit. A blocked step is tried again. Checks, set-up and engines may change with any decision.',
    )
    .argument('<id>')
    .argument('[text]', 'your answer, which both roles see; - reads standard input')
    .option('--uphold <id>', 'side with the challenger on a finding; repeatable', collect)
    .option('--dismiss <id>', 'end a finding; repeatable', collect)
    .option(...REMEMBER)
    .option('--escalation <id>', 'refuse unless this is the open escalation')
    .option('-w, --watch', 'then follow the session, as watch does')
    .action(async (id, text, flags) => (await steering()).decide(id, text, flags));
  addCheckOptions(command);
  addProtectOptions(command);
  addTermOptions(command);
  addOutputOptions(command);
  addReviewOutputOptions(command);
  addExamples(
    command,
    'hubo decide 3f9a "Round half to even" --watch',
    'hubo decide 3f9a --uphold R1.1 --dismiss R1.2',
    'hubo decide 3f9a --usd 50',
    'hubo decide 3f9a --setup "npm ci"',
  );
}
