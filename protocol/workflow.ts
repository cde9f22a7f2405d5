// What the workflows and their callers agree on.

export const DECISION_SIGNAL = 'decision';

/** A workflow task that was in flight at a crash is retried after this long. Children do not inherit it. */
export const WORKFLOW_TASK_TIMEOUT_MS = 2000;

export function workflowIdOf(sessionId: string): string {
  return `hubo-${sessionId}`;
}

export function sessionIdOf(workflowId: string): string {
  return workflowId.split('-')[1] ?? '';
}
