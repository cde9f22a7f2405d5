export { huboChore } from './chore.ts';
export { huboSession } from './session.ts';
export { huboTurn } from './turn.ts';
