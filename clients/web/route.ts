// The page's addresses: #/?<filters>, #/new, #/new/<id to follow up> and #/sessions/<id>/<tab>?file=. Any may have a
// sign-in code in its query.
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

type Route =
  | { page: 'list'; query: URLSearchParams }
  | { page: 'new'; from?: string }
  | { page: 'session'; id: string; tab?: string; file?: string };

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const follow = (): void => setRoute(readRoute());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

/** Sets the window's title, and starts a page that has just been opened at its top. */
export function usePage(title: string): void {
  useLayoutEffect(() => void scrollTo(0, 0), []);
  useEffect(() => {
    document.title = `${title} · Hubo`;
  }, [title]);
}

export function sessionHref(id: string, tab?: string): string {
  return `#/sessions/${id}${tab ? `/${tab}` : ''}`;
}

export function fileHref(id: string, path: string): string {
  return `${sessionHref(id, 'diff')}?${new URLSearchParams({ file: path })}`;
}

/** Gives the address's sign-in code, and removes it from the address bar and from this entry of the tab's history. */
export function takeSignInCode(): string | null {
  const { path, query } = readAddress();
  if (query.has('code')) history.replaceState(null, '', path);
  return query.get('code');
}

function readRoute(): Route {
  const { path, query } = readAddress();
  const [, page, id, tab] = path.split('/');
  if (page === 'new') return { page, from: id };
  if (page === 'sessions' && id) return { page: 'session', id, tab, file: query.get('file') ?? undefined };
  return { page: 'list', query };
}

function readAddress(): { path: string; query: URLSearchParams } {
  const [path = '', query] = location.hash.split('?');
  return { path, query: new URLSearchParams(query) };
}
