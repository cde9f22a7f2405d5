// A form whose fields are kept in a draft, and which shows a refusal at the field that it is about.
import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useId, useLayoutEffect, useRef } from 'preact/hooks';
import type { Draft } from '../drafts.ts';
import { Problem, useAction } from './action.tsx';
import { type Initial, isWithin, Values } from './values.ts';

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

interface FormState {
  draft?: Draft;
  typed: (name: string) => string;
  refused?: { name: string; error: Error };
}

const FormContext = createContext<FormState>({ typed: () => '' });

interface FormProps {
  /** From `useDraft`. Without one, nothing is kept. */
  draft?: Draft;
  /** What the fields hold until they are edited. */
  initial?: Initial;
  onSend: (values: Values) => Promise<unknown>;
  afterwards?: () => void;
  children: ComponentChildren;
}

export function Form({ draft, initial = {}, onSend, afterwards, children }: FormProps): JSX.Element {
  const { busy, error, run } = useAction(afterwards);
  const form = useRef<HTMLFormElement>(null);
  const lastEdited = useRef<Control>(null);
  const controls = [...(form.current?.querySelectorAll<Control>('input, textarea, select') ?? [])];
  const atFault = controls.find(
    ({ name }) => isWithin(error?.field ?? '?', name) || isWithin(name, error?.field ?? '?'),
  );

  // After a refusal, the next keys must go into the form.
  useLayoutEffect(() => {
    if (!error) return;
    const control = atFault ?? lastEdited.current ?? controls.find(({ type }) => type === 'textarea');
    unfold(control);
    control?.focus();
  }, [error]);

  const state: FormState = {
    draft,
    typed: (name) => draft?.get(name) ?? initial[name] ?? '',
    refused: error && atFault && { name: atFault.name, error },
  };
  return (
    <form
      ref={form}
      aria-busy={busy}
      onInput={({ target }) => {
        lastEdited.current = target as Control;
      }}
      onInvalidCapture={({ target }) => unfold(target as Control)}
      onSubmit={(event) => {
        event.preventDefault();
        const values = new Values(new FormData(event.currentTarget, event.submitter), initial);
        run(() => onSend(values));
      }}
    >
      <FormContext.Provider value={state}>{children}</FormContext.Provider>
      {!atFault && <Problem error={error} />}
    </form>
  );
}

export function useForm(): FormState {
  return useContext(FormContext);
}

type FieldProps = {
  name: string;
  label: string;
  hint?: ComponentChildren;
  isLabelHidden?: boolean;
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a menu. */
  options?: Record<string, string>;
  /** For paths and commands. */
  isCode?: boolean;
} & Pick<
  JSX.IntrinsicElements['input'],
  'placeholder' | 'required' | 'min' | 'step' | 'pattern' | 'autocomplete' | 'multiple' | 'onChange'
> & { type?: 'number' | 'password' | 'url' | 'file'; list?: string };

export function Field({ label, hint, isLabelHidden, options, isCode, ...given }: FieldProps): JSX.Element {
  const { draft, typed, refused } = useForm();
  const id = useId();
  const { name, rows, type } = given;
  const error = refused?.name === name ? refused.error : undefined;
  const value = typed(name);
  const control: object = {
    ...given,
    id,
    ...(isCode && { class: 'mono', spellcheck: false, autocapitalize: 'off' }),
    ...(draft &&
      type !== 'file' && { value, onInput: (event: Event) => draft.type(name, (event.target as Control).value) }),
    'aria-invalid': !!error,
    'aria-describedby': error ? `${id}-problem` : hint ? `${id}-hint` : undefined,
  };
  return (
    <div class="field">
      <label for={id} class={isLabelHidden ? 'unseen' : undefined}>
        {label}
      </label>
      {options && (
        <select {...control}>
          {Object.entries({ ...options, [value]: options[value] ?? value }).map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      )}
      {!options && (rows ? <textarea {...control} /> : <input {...control} />)}
      <Problem error={error} id={`${id}-problem`} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** One of the radio buttons that share a name. */
export function Choice({
  name,
  value,
  children,
}: {
  name: string;
  value: string;
  children: ComponentChildren;
}): JSX.Element {
  const { draft, typed } = useForm();
  return (
    <label class="choice">
      <input
        type="radio"
        name={name}
        value={value}
        checked={typed(name) === value}
        onChange={() => draft?.set({ [name]: value })}
      />
      {children}
    </label>
  );
}

function unfold(control?: Control): void {
  control?.closest('details')?.setAttribute('open', '');
}
