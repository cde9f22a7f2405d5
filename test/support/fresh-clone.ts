// Holds an agreement against a fresh clone of its branch, with none of Hubo's checkouts in between.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { put, scratch } from './repo.ts';
import { makeSandboxPaths, realSandbox } from './sandbox.ts';

/** With one of these, the result itself says that a clone can fail. */
const WARNINGS = [
  'untracked_files_left_out',
  'ignored_source_files',
  'flaky_check',
  'worker_install',
  'check_rewrote_files',
  'check_reads_head',
  'copied_dependencies',
  'line_ends_normalised',
  'names_checkout',
  'attributes_changed',
];

/** Runs the user's set-up, the checks and the proofs of closed findings there. Each must pass, unless the result warns. */
export async function expectWorksInFreshClone(session, request, entries) {
  const { repo, result, findings, checks, round } = session;
  const isWarned = result.limitationDetails.some(
    ({ kind, concern }) => WARNINGS.includes(kind) || concern === 'install' || concern === 'fresh_clone',
  );
  if (!result.branch || isWarned) return;

  const contents = entries.map(({ content }) => content);
  const file = join(repo, 'hubo.json');
  const terms = Object.assign(
    existsSync(file) ? JSON.parse(new TextDecoder().decode(readFileSync(file))) : {},
    request,
    ...contents.map(({ kind, setup, amend }) => (kind === 'baseline' && setup ? { setup } : amend)),
  );
  const commands = [
    ...new Set(checks.filter((check) => check.round === round && check.passed).map(({ command }) => command)),
  ];
  const proofs = new Map(contents.flatMap(({ proofs = [] }) => proofs).map((proof) => [proof.id, proof]));
  const closed = findings.filter(({ status, proven }) => status === 'closed' && proven).map(({ id }) => proofs.get(id));
  const trials = [
    { commands, files: [] },
    ...closed.map(({ command, files = [] }) => ({ commands: [command], files })),
  ];

  for (const trial of trials) {
    if (trial.commands.length || terms.setup?.length) await runInClone(session, terms, trial);
  }
}

async function runInClone({ repo, result }, { setup = [], env, services }, { commands, files }) {
  const home = scratch();
  const sandboxPaths = makeSandboxPaths(home);
  const { root } = sandboxPaths;
  execFileSync('git', ['clone', '--quiet', '--no-hardlinks', '--branch', result.branch, repo, root]);
  // Someone who clones the branch has the dependencies that the user has.
  if (existsSync(join(repo, 'node_modules')))
    cpSync(join(repo, 'node_modules'), join(root, 'node_modules'), { recursive: true });
  put(root, Object.fromEntries(files.map(({ path, content }) => [path, content])));

  const sandbox = await realSandbox(home);
  const common = { sandboxPaths, env, registries: false, timeoutMs: 60_000, signal: new AbortController().signal };
  try {
    for (const command of [...setup, ...commands]) {
      const isSetup = setup.includes(command);
      const run = await sandbox.run({
        ...common,
        command,
        strictPipelines: !isSetup,
        services: isSetup ? [] : services,
      });
      expect(run.exitCode, `\`${command}\` in a fresh clone of ${result.branch}:\n${run.output}`).toBe(0);
    }
  } finally {
    await sandbox.close();
  }
}
