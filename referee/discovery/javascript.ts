// Projects with a package.json: npm, pnpm, Yarn and Bun.

import { type Ecosystem, type Folder, has, inFolder, type Project, parsed, valueAt } from './project.ts';

type Manager = 'npm' | 'pnpm' | 'yarn' | 'bun';

const LOCK_FILES: [Manager, string[]][] = [
  ['pnpm', ['pnpm-lock.yaml']],
  ['yarn', ['yarn.lock']],
  ['bun', ['bun.lock', 'bun.lockb']],
  ['npm', ['package-lock.json', 'npm-shrinkwrap.json']],
];
const LOCK_NAMES = LOCK_FILES.flatMap(([, names]) => names);
const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];

const ASKS_TO_WATCH = /\s--watch(?:All)?(?:=true)?(?=\s|$)|\bvitest (?:watch|dev)\b|\bnodemon\b/;
/** These watch unless `CI` is set. */
const WATCHES_BY_DEFAULT = /\b(?:react-scripts|craco|react-app-rewired) test\b|\bvitest\b(?!.*\s(?:--)?run\b)/;
const SINGLE_RUN_SCRIPTS = ['test:ci', 'test:run', 'test:once', 'test-ci'];
const MAX_MEMBERS_READ = 200;

/** What each package manager says when its lock file does not match package.json. */
const OUTDATED_LOCK =
  /package-lock\.json.* are in sync|ERR_PNPM_\w*LOCKFILE|lockfile needs to be updated|YN0028|lockfile is frozen/;
/** What Node, Jest, Vite and Bun say of a file that only a build makes. */
const NOT_BUILT = /(?:Cannot find|Could not find|Failed to load).*[/'"](?:dist|build|lib)[/'"]|Failed to resolve entry/;
const TEST_COMMAND = /(?:CI=true )?\b(npm|pnpm|yarn|bun) (?:run )?test\b(?!.* && )/;

export const javascript: Ecosystem = {
  files: ['package.json', 'pnpm-workspace.yaml', ...LOCK_NAMES],
  async commandsOf(project) {
    if (!has(project, 'package.json')) return null;
    const root = rootOf(project);
    const manager = managerOf(root);
    const check = testCommand(project, manager) ?? (await membersTestCommand(project, manager));
    if (!check) return null;
    const setup = needsInstall(project, root) ? [inFolder(root, installCommand(root, manager))] : [];
    return { setup, checks: [inFolder(project, check)] };
  },
};

/**
 * The user's plain install mends an outdated lock file without a word, so the project works for them. Gives set-up that
 * does the same, or null if `failure` has another cause. A lock file that is right is kept to, so that a change which
 * outdates it fails.
 */
export function withoutLockCheck(setup: string[], failure?: { command: string; output: string }): string[] | null {
  if (!failure || !setup.includes(failure.command) || !OUTDATED_LOCK.test(failure.output)) return null;
  const plain = failure.command.replace(/npm ci$/, 'npm install').replace(/ --(?:frozen-lockfile|immutable)$/, '');
  return plain === failure.command ? null : setup.map((command) => (command === failure.command ? plain : command));
}

/**
 * Gives the failed check with the script `build` before it, or null if `failure` has another cause. The build is no part
 * of set-up, because the tests must see each change.
 */
export function withBuild(manifest: string | undefined, failure: { command: string; output: string }): string | null {
  if (!valueAt(parsed(manifest, JSON.parse), 'scripts', 'build') || !NOT_BUILT.test(failure.output)) return null;
  return TEST_COMMAND.test(failure.command) ? failure.command.replace(TEST_COMMAND, '$1 run build && $&') : null;
}

function manifestOf(folder: Folder, ...keys: string[]): unknown {
  return valueAt(parsed(folder.read('package.json'), JSON.parse), ...keys);
}

function isWorkspace(folder: Folder): boolean {
  return has(folder, 'pnpm-workspace.yaml') || manifestOf(folder, 'workspaces') !== undefined;
}

/** Where packages are installed: the project itself, or the workspace that it is a member of. */
function rootOf(project: Project): Folder {
  return has(project, ...LOCK_NAMES) ? project : (project.upwards.find(isWorkspace) ?? project);
}

function managerOf(root: Folder): Manager {
  const declared = String(manifestOf(root, 'packageManager')).split('@')[0];
  const [manager] =
    LOCK_FILES.find(([name]) => name === declared) ?? LOCK_FILES.find(([, names]) => has(root, ...names)) ?? [];
  return manager ?? (has(root, 'pnpm-workspace.yaml') ? 'pnpm' : 'npm');
}

function testCommand(project: Project, manager: Manager): string | null {
  const scriptOf = (name: string): string | undefined => {
    const script = manifestOf(project, 'scripts', name);
    return typeof script === 'string' && !isPlaceholder(script) ? script : undefined;
  };
  // `bun test` is Bun's own runner, and ignores the script.
  const run = (name: string): string =>
    name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;

  for (const name of ['test', ...SINGLE_RUN_SCRIPTS]) {
    const script = scriptOf(name);
    if (!script || ASKS_TO_WATCH.test(script)) continue;
    return WATCHES_BY_DEFAULT.test(script) ? `CI=true ${run(name)}` : run(name);
  }
  const watching = scriptOf('test');
  if (!watching) return manager === 'bun' ? 'bun test' : null;
  // Arguments reach only the last command of a script. Jest, Mocha and Vitest let a later flag undo an earlier one.
  const [, flag] = /^(?:[^&;|]*\s)?(?:jest|mocha|vitest)\b[^&;|]*\s(--watch(?:All)?)\b[^&;|]*$/.exec(watching) ?? [];
  return flag ? `${run('test')}${manager === 'npm' ? ' --' : ''} --no-${flag.slice(2)}` : null;
}

/** For a workspace that has no test script of its own. */
async function membersTestCommand(project: Project, manager: Manager): Promise<string | null> {
  if (!isWorkspace(project)) return null;
  const paths = (await project.list(['.'])).filter((path) => path.endsWith('/package.json'));
  const manifests = await project.readMore(paths.slice(0, MAX_MEMBERS_READ));
  const scripts = manifests.map((text) => valueAt(parsed(text, JSON.parse), 'scripts', 'test'));
  const real = scripts.filter((script) => typeof script === 'string').filter((script) => !isPlaceholder(script));
  if (!real.length || real.some((script) => ASKS_TO_WATCH.test(script))) return null;
  // Yarn 1 has no way to pass over a member that lacks the script.
  const npm = 'npm test --workspaces --if-present';
  const yarn = isModernYarn(project) ? 'yarn workspaces foreach --all run test' : npm;
  const command = { npm, yarn, pnpm: 'pnpm -r test', bun: "bun run --filter '*' test" }[manager];
  return real.some((script) => WATCHES_BY_DEFAULT.test(script)) ? `CI=true ${command}` : command;
}

/** A script that only says that there are no tests, such as the one that `npm init` writes. */
function isPlaceholder(script: string): boolean {
  const commands = script.replace(/"[^"]*"|'[^']*'/g, '').split(/[&;|\n]/);
  return (
    /\bno tests?\b/i.test(script) &&
    commands.every((command) => /^(?:echo|exit|true|false|:|)$/.test(command.trim().split(' ')[0] ?? ''))
  );
}

function needsInstall(project: Project, root: Folder): boolean {
  // With Plug'n'Play, Yarn keeps packages elsewhere, and `node_modules` holds only other tools' caches.
  if (root.hasInstalled(isModernYarn(root) ? 'node_modules/.yarn-state.yml' : 'node_modules')) return false;
  const declares = (field: string): boolean => Object.keys(manifestOf(project, field) ?? {}).length > 0;
  // Yarn runs no script before an install, even in a project with no dependencies.
  return isWorkspace(root) || DEPENDENCY_FIELDS.some(declares) || isModernYarn(root);
}

function installCommand(root: Folder, manager: Manager): string {
  const isLocked = LOCK_FILES.some(([name, files]) => name === manager && has(root, ...files));
  if (!isLocked) return `${manager} install`;
  if (manager === 'npm') return 'npm ci';
  return `${manager} install ${manager === 'yarn' && isModernYarn(root) ? '--immutable' : '--frozen-lockfile'}`;
}

function isModernYarn(root: Folder): boolean {
  return /^__metadata:/m.test(root.read('yarn.lock') ?? '');
}
