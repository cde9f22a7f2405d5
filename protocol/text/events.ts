// A stored event as the API sends it.

import type { SessionEvent, StoredEvent } from '../api/session.ts';
import { exchangeEntryOf } from './entries.ts';
import { escalationOf } from './escalations.ts';

export function sessionEventOf(event: StoredEvent): SessionEvent {
  switch (event.type) {
    case 'escalation':
      return { type: event.type, data: escalationOf(event.data) };
    case 'report':
    case 'decision':
    case 'note':
      return { type: event.type, data: exchangeEntryOf(event.data) };
    default:
      return event;
  }
}
