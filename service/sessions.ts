// Sessions as users see them: the store's view, with the addresses of this service.
import type { Session } from '../protocol/api/session.ts';
import { workflowIdOf } from '../protocol/workflow.ts';
import { type SessionView, viewOf } from '../store/views.ts';
import type { Context } from './context.ts';

export async function sessionOf(context: Context, id: string): Promise<Session> {
  return withLinks(context, await viewOf(context.store.db, id));
}

export function withLinks({ environment, outbox }: Context, view: SessionView): Session {
  const temporal = `${environment.temporalUiUrl}/namespaces/${outbox.namespace}/workflows/${workflowIdOf(view.id)}`;
  return { ...view, links: { web: `${environment.url}/#/sessions/${view.id}`, temporal } };
}
