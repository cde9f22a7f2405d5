// Holds every agreement against a fresh clone of its branch, with none of Hubo's checkouts in between.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provenAndClosed } from '../../protocol/ledger/evidence/proofs.ts';
import type { Terms } from '../../protocol/ledger/ledger.ts';
import type { Limitation } from '../../protocol/ledger/limitations.ts';
import type { Proof } from '../../protocol/ledger/reports.ts';
import { openStore, STORE_DATABASE, type StoreLocation } from '../../store/database/open.ts';
import type { SessionState } from '../../store/state.ts';
import { remove } from '../../workspace/git/system/disk.ts';
import { put } from './git.ts';
import { makeSandboxPaths, realSandbox } from './sandbox.ts';

/** With one of these, the result itself says that a clone can fail. */
const WARNINGS: Limitation['kind'][] = [
  'hidden_edits_not_committed',
  'nested_files_not_committed',
  'nested_changes_not_committed',
  'ignored_source_files',
  'flaky_check',
  'worker_install',
  'check_rewrote_files',
  'fails_in_clone',
  'copied_dependencies',
  'line_ends_normalised',
  'reads_commit_message',
  'names_checkout',
  'attributes_changed',
];

const held = new Set<string>();

/** Tries each agreed session of the store once. It reads the database, so the service need not be up. */
export async function holdAgreementsToClones(location: StoreLocation): Promise<void> {
  // Some tests damage the database, or take it away.
  for (const state of await newAgreements(location).catch(() => [])) await holdToClone(state, location.home);
}

async function newAgreements(location: StoreLocation): Promise<SessionState[]> {
  if (!location.databaseUrl && !existsSync(join(location.home, STORE_DATABASE))) return [];
  const store = await openStore(location, async (value) => value);
  try {
    const rows = await store.db.selectFrom('sessions').select('id').where('status', '=', 'agreed').execute();
    const ids = rows.map(({ id }) => id).filter((id) => !held.has(id));
    for (const id of ids) held.add(id);
    return await Promise.all(ids.map((id) => store.state(id)));
  } finally {
    await store.close();
  }
}

/** Runs the user's set-up, the checks and the proofs of closed findings. Each must pass, unless the result warns. */
async function holdToClone({ ledger, baseline, result, plans }: SessionState, home: string): Promise<void> {
  const [repo, branch] = [baseline?.origin.workTree, result?.branch];
  const checks = ledger.checks.filter(({ passed }) => passed).map(({ command }) => command);
  const trials = [
    ...(checks.length || ledger.terms.setup.length ? [{ commands: checks, files: [] }] : []),
    ...provenAndClosed(ledger).map(({ proof }) => ({ commands: [proof.command], files: proof.files })),
  ];
  if (!repo || !result || !branch || trials.length === 0 || result.limitations.some(warns)) return;
  // A test may have moved or removed the branch, or the repository, since.
  const tip = spawnSync('git', ['-C', repo, 'rev-parse', '--verify', `refs/heads/${branch}`]).stdout;
  if (`${tip}`.trim() !== plans.branch?.commit) return;

  const untracked = result.limitations.flatMap((one) =>
    one.kind === 'untracked_files_left_out' ? one.paths.first : [],
  );
  const clone = { repo, branch, untracked, config: sandboxConfigIn(home) };
  for (const { commands, files } of trials) await runInClone(clone, ledger.terms, commands, files);
}

function sandboxConfigIn(home: string): object {
  try {
    return { sandbox: JSON.parse(readFileSync(join(home, 'config.json'), 'utf8')).sandbox };
  } catch {
    return {};
  }
}

function warns(limitation: Limitation): boolean {
  return 'concern' in limitation
    ? limitation.concern === 'install' || limitation.concern === 'fresh_clone'
    : WARNINGS.includes(limitation.kind);
}

async function runInClone(
  { repo, branch, untracked, config }: { repo: string; branch: string; untracked: string[]; config: object },
  { setup, env, services }: Terms,
  commands: string[],
  files: Proof['files'] = [],
): Promise<void> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'hubo-clone-')));
  const sandbox = await realSandbox(home, { config });
  try {
    const sandboxPaths = makeSandboxPaths(home);
    execFileSync('git', ['clone', '--quiet', '--no-hardlinks', '--branch', branch, repo, sandboxPaths.root]);
    // The result says that the branch lacks these.
    for (const path of untracked.filter((one) => existsSync(join(repo, one))))
      cpSync(join(repo, path), join(sandboxPaths.root, path), { recursive: true });
    const common = { sandboxPaths, env, timeoutMs: 60_000, signal: new AbortController().signal };
    const run = async (command: string, isSetup: boolean): Promise<void> => {
      const how = { registries: isSetup, strictPipelines: !isSetup, services: isSetup ? [] : services };
      const { exitCode, output } = await sandbox.run({ ...common, ...how, command });
      assert.equal(exitCode, 0, `\`${command}\` fails in a fresh clone of ${branch}:\n${output}`);
    };
    for (const command of setup) await run(command, true);
    put(sandboxPaths.root, Object.fromEntries(files.map(({ path, content }) => [path, content])));
    for (const command of commands) await run(command, false);
  } finally {
    await sandbox.close();
    await remove(home);
  }
}
