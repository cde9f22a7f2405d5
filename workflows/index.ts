export { huboChore } from './chore.ts';
export { huboNotify } from './notify.ts';
export { huboSession } from './session.ts';
export { huboTurn } from './turn.ts';
