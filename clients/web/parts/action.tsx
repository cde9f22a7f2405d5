import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { explain } from '../connection.ts';

interface Action {
  busy: boolean;
  error?: string;
  run: (work: () => Promise<unknown>) => Promise<void>;
}

/** Something that the user asked for: it runs once at a time, and keeps its error for showing. */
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

export function Problem({ text }: { text?: string }): JSX.Element | null {
  return text ? (
    <p class="problem" role="alert">
      {asPlainText(text)}
    </p>
  ) : null;
}
