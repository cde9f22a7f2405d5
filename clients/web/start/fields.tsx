// The fields that only a new session has.
import type { JSX } from 'preact';
import type { Mode } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { DEFAULT_BUDGET } from '../../../protocol/ledger/waiting/budget.ts';
import { repoName } from '../format.ts';
import { useLoaded } from '../live.ts';
import { Field, useForm } from '../parts/form.tsx';
import { BudgetFields, TermFields } from '../parts/settings.tsx';

const OFFERED_REPOSITORIES = 5;
const TARGETS = {
  uncommitted: 'The uncommitted changes',
  staged: 'The staged changes',
  base: 'The commits since a branch or tag',
  commit: 'One commit',
  paths: 'Files or folders',
  patch: 'A pasted patch',
  text: 'Pasted text, such as a plan',
};

export function RepoField({ required }: { required: boolean }): JSX.Element {
  const { draft } = useForm();
  const { value: recent = [] } = useLoaded((client) => client.recentRepositories());
  const hint = 'A folder on the machine where Hubo runs, such as ~/code/shop, or a git URL.';
  return (
    <div class="field">
      <Field name="repo" label="Repository" hint={hint} list="repos" required={required} isCode />
      <datalist id="repos">
        {recent.map((repo) => (
          <option key={repo} value={repo} />
        ))}
      </datalist>
      {recent.length > 0 && (
        <div class="buttons">
          <small>Recent:</small>
          {recent.slice(0, OFFERED_REPOSITORIES).map((repo) => (
            <button key={repo} type="button" class="chip" title={repo} onClick={() => draft?.set({ repo })}>
              {recent.filter((other) => repoName(other) === repoName(repo)).length > 1 ? repo : repoName(repo)}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

export function TargetFields(): JSX.Element {
  const kind = useForm().typed('targetKind');
  const long = { paths: 'Paths, one a line', patch: 'Patch', text: 'Text' }[kind];
  return (
    <>
      <Field name="targetKind" label="Target" options={TARGETS} />
      {kind === 'base' && (
        <div class="fields">
          <Field name="target.base" label="Base" placeholder="main" required isCode />
          <Field name="target.head" label="Head" placeholder="HEAD" isCode />
        </div>
      )}
      {kind === 'commit' && <Field name="target.commit" label="Commit" placeholder="HEAD" required isCode />}
      {long && <Field key={kind} name={`target.${kind}`} label={long} rows={4} required isCode />}
    </>
  );
}

export function MoreSettings({ mode, earlier }: { mode: Mode; earlier?: Session }): JSX.Element {
  const { delivers } = MODES[mode];
  const deliveries = {
    '': earlier?.mode === mode ? 'As in that session' : 'Add a branch, if it is a folder',
    apply: 'Also apply to the working tree',
    none: 'Only keep the diff',
  };
  return (
    <details class="extra">
      <summary>More settings</summary>
      <p class="muted">
        A blank field takes {earlier ? "that session's setting" : 'the setting in hubo.json, or else the default'}.
      </p>
      <Field name="criteria" label="Criteria" hint="What the result must satisfy, one a line." rows={2} />
      <TermFields mode={mode} />
      <BudgetFields ifBlank={earlier?.budget ?? DEFAULT_BUDGET} />
      {delivers && (
        <div class="fields">
          {!earlier && <Field name="ref" label="Start from" placeholder="the working tree as it stands" />}
          <Field name="deliver" label="On agreement" options={deliveries} />
        </div>
      )}
      <div class="fields">
        <Field
          name="pythonEnvironment"
          label="Python environment"
          hint="The absolute path of a virtualenv or conda environment."
          isCode
        />
        <Field
          name="github.url"
          label="Issue or pull request"
          hint="Its address on GitHub. It is linked, and not read."
          type="url"
        />
      </div>
    </details>
  );
}
