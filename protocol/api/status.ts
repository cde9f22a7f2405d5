import type { Status } from './session.ts';

export function hasEnded(status: Status): boolean {
  return status !== 'running' && status !== 'waiting';
}
