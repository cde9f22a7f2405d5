// A session's spec: its request with the defaults filled in, checked against the rules that span several fields.

import type { StoredEntry } from '../ledger/exchange/exchange.ts';
import type { Terms } from '../ledger/ledger.ts';
import type { Side } from '../ledger/modes.ts';
import { MODES, takesField } from '../ledger/modes.ts';
import { DEFAULT_BUDGET } from '../ledger/waiting/budget.ts';
import { formerSecretsOf } from '../secrets.ts';
import { findingRow } from '../text/entries.ts';
import { namedRowsText } from '../text/named-rows.ts';
import { isUrl, type Mode, type RepoConfig, type SessionRequest, type Target, withoutCredentials } from './request.ts';
import type { Finding } from './session.ts';

export const DEFAULT_CHECK_SECONDS = 1800;

/** What was asked for. It never changes; what a decision may change is in the ledger's `Terms`. */
export interface SessionSpec {
  mode: Mode;
  task: string;
  repo?: string;
  ref?: string;
  target?: Target;
  pythonEnvironment?: string;
  github?: SessionRequest['github'];
  deliver: 'branch' | 'apply' | 'none';
  /** The fields that take the place of `hubo.json`'s. */
  overrides: Omit<RepoConfig, 'copy' | 'decisions'>;
  /** The session that this one follows up. It is copied, because that one may be deleted. */
  earlier?: { id: string; task: string; target?: string; entries: StoredEntry[]; findings: Finding[] };
}

export interface Earlier {
  id: string;
  spec: SessionSpec;
  terms: Terms;
  /** Its `hubo.json`. */
  repoConfig: RepoConfig;
  entries: StoredEntry[];
  openFindings: Finding[];
}

export class BadRequest extends Error {
  constructor(
    readonly field: string,
    readonly reason: string,
  ) {
    super(`${field}: ${reason}`);
  }
}

export function specOf(
  given: SessionRequest,
  engines: Record<Side, string>,
  earlier?: Earlier,
): { spec: SessionSpec; terms: Terms } {
  const mode = given.mode ?? 'implement';
  const foreign = (Object.keys(given) as (keyof SessionRequest)[]).filter((name) => !takesField(mode, name));
  const { delivers } = MODES[mode];
  if (foreign.length) throw new BadRequest(foreign.join(', '), `not a field of ${mode} mode. Leave it out.`);
  if (earlier && (given.ref || areDifferentRepositories(given.repo, earlier.spec.repo))) {
    throw new BadRequest('from', 'a follow-up starts where that session ended. Leave out ref and repo.');
  }

  const inherited: SessionRequest = earlier ? inheritedFrom(earlier, mode) : {};
  const request = { ...inherited, ...given, repo: inherited.repo ?? given.repo };
  const { repo, ref, target, criteria, setup, checks, protect, env, services } = request;
  if (!repo && !isSelfContained(target)) throw new BadRequest('repo', 'required, as an absolute path or a git URL.');
  if (delivers && !request.task) throw new BadRequest('task', 'required. Say what is to be done.');
  const deliver = request.deliver ?? (delivers && !(repo && isUrl(repo)) ? 'branch' : 'none');
  if (deliver === 'apply' && repo && isUrl(repo)) {
    throw new BadRequest('deliver', '"apply" needs a working tree, and repo is a URL.');
  }

  return {
    spec: {
      mode,
      task: request.task ?? '',
      repo,
      ref,
      target,
      github: given.github,
      pythonEnvironment: given.pythonEnvironment ?? earlier?.spec.pythonEnvironment,
      deliver,
      overrides: { criteria, setup, checks, protect, env, services },
      earlier: earlier && {
        id: earlier.id,
        task: earlier.spec.task,
        target: delivers ? targetText(earlier.spec.target) : undefined,
        entries: earlier.entries,
        findings: earlier.openFindings,
      },
    },
    terms: {
      setup: setup ?? [],
      installs: (!given.setup && earlier?.terms.installs) || [],
      checks: checks ?? [],
      env,
      services,
      formerSecrets: earlier && formerSecretsOf(earlier.terms, env),
      protect: protect ?? [],
      checkTimeoutSeconds: request.checkTimeoutSeconds ?? DEFAULT_CHECK_SECONDS,
      engines: { ...engines, ...inherited.engines, ...given.engines },
      budget: { ...DEFAULT_BUDGET, ...inherited.budget, ...given.budget },
    },
  };
}

/** The text of a target that is not in a repository. */
export function targetText(target: Target | undefined): string | undefined {
  if (target && 'patch' in target) return target.patch;
  return target && 'text' in target ? target.text : undefined;
}

/** A folder inside a repository names that repository too. */
function areDifferentRepositories(given: string | undefined, earlier: string | undefined): boolean {
  if (!given || !earlier) return false;
  const [one = '', other = ''] = [given, earlier].map((repo) => `${withoutCredentials(repo)}/`.replace(/\/+$/, '/'));
  return !one.startsWith(other) && !other.startsWith(one);
}

function isSelfContained(target: Target | undefined): boolean {
  return targetText(target) !== undefined;
}

function inheritedFrom({ spec, terms, repoConfig, openFindings }: Earlier, mode: Mode): SessionRequest {
  const { repo, ref, task, target, deliver, overrides } = spec;
  // What was requested or amended. What came from `hubo.json` is read there again, as it stands now.
  const chosen = <Name extends 'setup' | 'checks' | 'protect' | 'env' | 'services'>(
    name: Name,
  ): Terms[Name] | undefined =>
    overrides[name] || JSON.stringify(terms[name]) !== JSON.stringify(repoConfig[name] ?? []) ? terms[name] : undefined;
  const common = {
    repo,
    criteria: overrides.criteria,
    setup: chosen('setup'),
    env: chosen('env'),
    services: chosen('services'),
    checks: chosen('checks'),
    checkTimeoutSeconds: terms.checkTimeoutSeconds,
    budget: terms.budget,
    engines: terms.engines,
  };
  if (!MODES[mode].delivers) return { ...common, task: task || undefined, target, ref };
  if (spec.mode === mode) {
    return { ...common, task, protect: chosen('protect'), deliver };
  }
  const rows = namedRowsText('findings', openFindings.map(findingRow));
  return { ...common, task: rows ? `Fix what the review found:\n${rows}` : undefined };
}
