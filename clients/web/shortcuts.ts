/**
 * A link names its own key in `aria-keyshortcuts`; j and k walk the rows; Ctrl or ⌘ with Enter sends a form. Inside a
 * form no letter is a shortcut, not even on a button, and Escape leaves it.
 */
export function followShortcut(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const withCommand = event.ctrlKey || event.metaKey;
  if (withCommand && event.key === 'Enter') target.closest('form')?.requestSubmit();
  const isTyping = target.closest('form, input, textarea, select') !== null;
  if (isTyping && event.key === 'Escape' && !event.isComposing) target.blur();
  if (withCommand || event.altKey || isTyping) return;

  const link = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (link) {
    event.preventDefault();
    if (link.matches('input')) link.focus();
    else link.click();
  } else if (event.key === 'j' || event.key === 'k') {
    const rows = [...document.querySelectorAll<HTMLElement>('a.row, .fold > summary')];
    rows[Math.max(0, rows.indexOf(target) + (event.key === 'j' ? 1 : -1))]?.focus();
  }
}
