// The Web UI has no settings for its list: it keeps the columns in the browser, and the filter in the address. This
// script goes at the top of its page, and chooses both for Hubo's sessions.
import { SEARCH_ATTRIBUTES } from '../protocol/workflow.ts';

const { title, state, repository } = SEARCH_ATTRIBUTES;
const COLUMNS = [state.name, title.name, repository.name, 'Workflow ID', 'Status', 'Start'].map((label) => ({ label }));
/** A terminated run keeps its last state, and another run ends its session. */
const QUERY = '`WorkflowType`="huboSession" AND `ExecutionStatus`!="Terminated"';
const SESSIONS_ONLY = `?${new URLSearchParams({ query: QUERY })}`;

/** The columns are set once in each browser, so the user's own choice stays. */
const SCRIPT = `<script>
if (!localStorage.getItem('hubo-columns')) {
  localStorage.setItem('hubo-columns', 'set');
  localStorage.setItem('namespace-workflow-table-columns', '${JSON.stringify({ default: COLUMNS })}');
}
if (location.pathname === '/') history.replaceState(null, '', '/namespaces/default/workflows${SESSIONS_ONLY}');
</script>`;

export function withDefaults(page: string): string {
  return page.replace('<head>', `<head>${SCRIPT}`);
}
