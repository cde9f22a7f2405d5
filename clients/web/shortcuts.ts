/** A link names its own key in `aria-keyshortcuts`; j and k walk the rows; Ctrl or ⌘ with Enter sends a form. */
export function followShortcut(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const withCommand = event.ctrlKey || event.metaKey;
  if (withCommand && event.key === 'Enter') target.closest('form')?.requestSubmit();
  if (withCommand || event.altKey || target.matches('input, textarea, select')) return;

  const link = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (link) {
    event.preventDefault();
    link.click();
  } else if (event.key === 'j' || event.key === 'k') {
    const rows = [...document.querySelectorAll<HTMLElement>('a.row, .fold > summary')];
    rows[Math.max(0, rows.indexOf(target) + (event.key === 'j' ? 1 : -1))]?.focus();
  }
}
