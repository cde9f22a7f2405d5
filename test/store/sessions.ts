import { randomBytes } from 'node:crypto';
import { specOf } from '../../protocol/api/spec.ts';
import { newLedger } from '../../protocol/ledger/ledger.ts';
import { newState } from '../../store/state.ts';

export const unredacted = async (value) => value;

export function newSession(fields = {}, task = 'Change the file.') {
  const { spec, terms } = specOf({ repo: '/repo', task }, { author: 'default', challenger: 'default' });
  const state = newState(newLedger('implement', terms));
  return {
    id: randomBytes(6).toString('hex'),
    spec,
    state,
    idempotencyKey: null,
    requestHash: 'hash',
    ...fields,
  };
}

export async function addSession(store, fields = {}, task?) {
  const session = newSession(fields, task);
  await store.create(session);
  return session.id;
}

export const note = (text) => (draft) => draft.record({ type: 'noted', text, by: 'user' });
