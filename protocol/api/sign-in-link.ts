/** The link that signs a browser in. The code goes in the fragment, which a browser sends to no server or proxy. */
export function signInLink(url: string, code: string, sessionId?: string): string {
  return `${url}/#/${sessionId ? `sessions/${encodeURIComponent(sessionId)}` : ''}?code=${code}`;
}
