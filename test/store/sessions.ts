import { randomBytes } from 'node:crypto';
import { commissionOf } from '../../protocol/commission.ts';
import { newLedger } from '../../protocol/ledger.ts';
import { newState } from '../../store/state.ts';

export const unredacted = async (value) => value;

export function newSession(fields = {}, task = 'Change the file.') {
  const { commission, terms } = commissionOf({ repo: '/repo', task }, { author: 'default', challenger: 'default' });
  const state = newState(newLedger('implement', terms));
  return {
    id: randomBytes(6).toString('hex'),
    commission,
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
