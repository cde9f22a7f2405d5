// The Web UI has no settings for its list: it keeps the columns in the browser, and the filter in the address. This
// script goes at the top of its page, and chooses both for Hubo's sessions.
import { SEARCH_ATTRIBUTES } from '../protocol/workflow.ts';

const { title, state, repository } = SEARCH_ATTRIBUTES;
const COLUMNS = ['Workflow ID', state.name, title.name, repository.name, 'Status', 'Start'].map((label) => ({ label }));
/** A run that was terminated or continued keeps its last state, while another run has its session. */
const QUERY =
  '`WorkflowType`="huboSession" AND `ExecutionStatus`!="Terminated" AND `ExecutionStatus`!="ContinuedAsNew"';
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
