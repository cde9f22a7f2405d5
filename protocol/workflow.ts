// What the workflows and their callers agree on.

export const DECISION_SIGNAL = 'decision';

/** Tells a turn that waits for an agent from outside that the store has something new. */
export const WAKE_SIGNAL = 'wake';

/** A workflow task that was in flight at a crash is retried after this long. Children do not inherit it. */
export const WORKFLOW_TASK_TIMEOUT_MS = 2000;

/** The type of an activity's failure on a worker that the session does not belong to. */
export const MOVED = 'Moved';

/** What tells sessions apart in the Web UI's list. A namespace may lack them, and its sessions then go without. */
export const SEARCH_ATTRIBUTES = {
  title: { name: 'HuboTitle', type: 'KEYWORD' },
  repository: { name: 'HuboRepository', type: 'KEYWORD' },
  state: { name: 'HuboState', type: 'KEYWORD' },
} as const;

/** A worker's own task queue, beside the one that all share. */
export function taskQueueOf(installationId: string, workerId?: string): string {
  return workerId ? `hubo-${installationId}-${workerId}` : `hubo-${installationId}`;
}

export function workflowIdOf(sessionId: string): string {
  return `hubo-${sessionId}`;
}

export function sessionIdOf(workflowId: string): string {
  return workflowId.split('-')[1] ?? '';
}

export interface TurnInput {
  sessionId: string;
  turn: number;
  /** A side, or a delegate's id. */
  conversation: string;
}
