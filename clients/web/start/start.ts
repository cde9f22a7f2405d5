// Starts a session from the form, which keeps its text until that session has really begun.
import type { Mode, SessionRequest, Target } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { api, sleep } from '../connection.ts';
import { Draft, newKey } from '../drafts.ts';
import { budgetOf, termsOf } from '../parts/terms.ts';
import type { Values } from '../parts/values.ts';
import { hasCode, Mistake } from '../problems.ts';
import { noteDraftName } from '../session/notes.ts';
import { type Attachments, encoded } from './attachments.tsx';

const POLL_MS = 200;
const FIELDS_AT_FAULT: Record<string, string> = {
  repo_not_found: 'repo',
  not_a_repository: 'repo',
  clone_failed: 'repo',
};

interface Start {
  values: Values;
  draft: Draft;
  attachments: Attachments;
  from?: string;
  onStarting: (id: string) => void;
  isShown: () => boolean;
}

export function startDraftName(from?: string): string {
  return from ? `${from}.follow-up` : 'new';
}

/** Gives the session's id. */
export async function start({ values, draft, attachments, from, onStarting, isShown }: Start): Promise<string> {
  const changes = draft.watch();
  const request = { ...requestOf(values), from, attachments: await encoded(attachments.files) };
  request.repo &&= await api().lookUpRepository(request.repo);
  let session = await startOnce(request, draft);
  onStarting(session.id);
  while (session.status === 'running' && !session.hasBegun) {
    await sleep(POLL_MS);
    session = await api().get(session.id);
  }

  const { id, failure } = session;
  if (failure) {
    draft.set({ key: undefined });
    throw new Mistake(failure.message, FIELDS_AT_FAULT[failure.code]);
  }
  const { key: _, task, ...others } = changes();
  if (Object.keys(others).length || (task && !isShown())) {
    // The form is being filled in for another session.
    draft.set({ key: undefined, task });
    return id;
  }
  const addedToTask = draft.without('task', request.task);
  if (addedToTask) Draft.named(noteDraftName(id)).set({ text: addedToTask });
  draft.clear();
  attachments.set([]);
  return id;
}

/** If the answer is lost, sending the form again finds the session and does not pay for a second one. */
function startOnce(request: SessionRequest, draft: Draft): Promise<Session> {
  const key = draft.get('key') ?? newKey();
  draft.set({ key });
  return api()
    .start(request, key)
    .catch((error) => {
      if (!hasCode(error, 'idempotency_key_reused')) throw error;
      draft.set({ key: undefined });
      throw new Mistake(
        'This form started a session before you changed it: see the list. Start again for a second one.',
      );
    });
}

function requestOf(values: Values): SessionRequest {
  const url = values.text('github.url');
  return {
    mode: values.text('mode') as Mode,
    task: values.text('task'),
    repo: values.text('repo'),
    ref: values.text('ref'),
    criteria: values.lines('criteria'),
    github: url ? { url } : undefined,
    pythonEnvironment: values.text('pythonEnvironment'),
    deliver: values.text('deliver') as SessionRequest['deliver'],
    target: targetOf(values),
    budget: budgetOf((name) => values.number(name)),
    ...termsOf(values),
  };
}

function targetOf(values: Values): Target | undefined {
  const targets: Record<string, Target> = {
    staged: { staged: true },
    base: { base: values.text('target.base') ?? '', head: values.text('target.head') },
    commit: { commit: values.text('target.commit') ?? '' },
    paths: { paths: values.lines('target.paths') ?? [] },
    // White space counts in these two.
    patch: { patch: values.exact('target.patch') ?? '' },
    text: { text: values.exact('target.text') ?? '' },
  };
  return targets[values.text('targetKind') ?? ''];
}
