import type { ComponentChildren, JSX } from 'preact';

/** A form's values. One that is blank or absent is undefined, so that the service's default holds. */
export class Values {
  private readonly data: FormData;

  constructor(form: HTMLFormElement, submitter: HTMLElement | null) {
    this.data = new FormData(form, submitter);
  }

  text(name: string): string | undefined {
    return String(this.data.get(name) ?? '').trim() || undefined;
  }

  lines(name: string): string[] | undefined {
    return this.text(name)?.split(/\s*\n\s*/);
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    return text ? Number(text) : undefined;
  }

  all(name: string): string[] {
    return this.data.getAll(name).map(String);
  }
}

interface FormProps {
  onSend: (values: Values, form: HTMLFormElement) => void;
  children: ComponentChildren;
}

export function Form({ onSend, children }: FormProps): JSX.Element {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSend(new Values(event.currentTarget, event.submitter), event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}

export function Field(props: { label: string; hint?: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child. */}
      <label>
        <span>{props.label}</span>
        {props.children}
      </label>
      {props.hint && <small>{props.hint}</small>}
    </div>
  );
}

/** A list of commands or globs, one a line. */
export function Lines({ label, ...field }: { name: string; placeholder: string; label?: string }): JSX.Element {
  return <textarea {...field} aria-label={label} class="mono" rows={2} spellcheck={false} />;
}

/** Undefined for a group of which nothing was filled in. */
export function ifAny<T extends object>(group: T): T | undefined {
  return Object.values(group).some((value) => value !== undefined) ? group : undefined;
}
