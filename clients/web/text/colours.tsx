import type { ComponentChildren, RefObject } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { showControlCharacters } from '../format.ts';
import type { Piece, piecesOf } from './grammars.ts';

export type Painter = typeof piecesOf;

/** What `paint` makes of `code`, once the element is near the view. Until then, the code is shown plain. */
export function useColours<T>(
  element: RefObject<Element | null>,
  code: unknown,
  paint: (painter: Painter) => T,
): T | undefined {
  const [painted, setPainted] = useState<{ code: unknown; colours: T }>();
  useEffect(() => {
    const whenNear = async (sightings: IntersectionObserverEntry[]): Promise<void> => {
      if (!sightings.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      // While the service is down, there are no colours.
      const grammars = await import('./grammars.ts').catch(() => undefined);
      if (grammars) setPainted({ code, colours: paint(grammars.piecesOf) });
    };
    const observer = new IntersectionObserver(whenNear, { rootMargin: '300px' });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [code]);
  return painted && painted.code === code ? painted.colours : undefined;
}

export function coloured(line: string, pieces?: Piece[]): ComponentChildren {
  if (!pieces?.length) return showControlCharacters(line);
  return pieces.map(({ text, kind }) =>
    kind ? <span class={kind}>{showControlCharacters(text)}</span> : showControlCharacters(text),
  );
}

/** Its extension, or for a file such as Makefile its name. */
export function languageOf(path: string): string {
  return path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
}
