// Large things are built only when they are asked for.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

interface FoldProps {
  summary: ComponentChildren;
  children: () => ComponentChildren;
  startsOpen?: boolean;
  class?: string;
  id?: string;
}

export function Fold({ summary, children, startsOpen = false, id, class: kind = 'card fold' }: FoldProps): JSX.Element {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details id={id} class={kind} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children()}
    </details>
  );
}

interface PagedProps<T> {
  items: T[];
  size: number;
  /** How many must be shown, whatever the size of a page. */
  atLeast?: number;
  children: (item: T, index: number) => ComponentChildren;
}

export function Paged<T>({ items, size, atLeast = 0, children }: PagedProps<T>): JSX.Element {
  const [asked, setShown] = useState(size);
  const shown = Math.max(asked, atLeast);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + size)}>
          Show more
        </button>
      )}
    </>
  );
}
