import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { explain, type Mistake } from '../problems.ts';

interface Action {
  busy: boolean;
  error?: Mistake;
  run: (work: () => Promise<unknown>) => Promise<void>;
}

/**
 * Something that the user asked for: it runs once at a time, and keeps its error for showing. Mark its button with
 * `aria-busy`, since a disabled one loses the focus.
 */
export function useAction(afterwards?: () => void): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false });
  const running = useRef(false);
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const error = await work().then(() => undefined, explain);
    running.current = false;
    setState({ busy: false, error });
    afterwards?.();
  };
  return { ...state, run };
}

export function Problem({ error, id }: { error?: Error; id?: string }): JSX.Element | null {
  return error ? (
    <p class="problem" role="alert" id={id}>
      {asPlainText(error.message)}
    </p>
  ) : null;
}
