// The markers that stand for secrets, and which of them a piece of work has made.
import { AsyncLocalStorage } from 'node:async_hooks';

// One redactor serves all sessions, from deep inside the sandbox and the store, so it cannot be told whose text it has.
const made = new AsyncLocalStorage<Set<string>>();

export function makeMarker(reason: string): string {
  const marker = `[REDACTED: ${reason}]`;
  noteMarker(marker);
  return marker;
}

export function noteMarker(marker: string): void {
  made.getStore()?.add(marker);
}

export function trackMarkers<T>(work: () => T): T {
  return made.run(new Set(), work);
}

/** `earlier`, and those that have been made since the nearest `trackMarkers`. Undefined while there are none. */
export function withMarkersMade(earlier: string[] | undefined): string[] | undefined {
  const recent = made.getStore();
  return recent?.size ? [...new Set([...(earlier ?? []), ...recent])] : earlier;
}
