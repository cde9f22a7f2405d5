// The page's addresses: #/, #/new, #/new/<id to follow up> and #/sessions/<id>/<tab>. Any may end in ?code=.
import { useEffect, useState } from 'preact/hooks';

type Route = { page: 'list' } | { page: 'new'; from?: string } | { page: 'session'; id: string; tab?: string };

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
  useEffect(() => scrollTo(0, 0), []);
  useEffect(() => {
    document.title = `${title} · Hubo`;
  }, [title]);
}

export function sessionHref(id: string, tab?: string): string {
  return `#/sessions/${id}${tab ? `/${tab}` : ''}`;
}

/** Gives the address's sign-in code, and removes it from the address bar and from this entry of the tab's history. */
export function takeSignInCode(): string | null {
  const [path, query] = location.hash.split('?');
  if (query !== undefined) history.replaceState(null, '', path);
  return new URLSearchParams(query).get('code');
}

function readRoute(): Route {
  const [, page, id, tab] = location.hash.replace(/\?.*/, '').split('/');
  if (page === 'new') return { page, from: id };
  return page === 'sessions' && id ? { page: 'session', id, tab } : { page: 'list' };
}
