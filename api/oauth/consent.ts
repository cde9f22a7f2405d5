// The page on which the user grants an MCP host access. It posts the host's request back, with the token.
import escapeHtml from 'escape-html';
import type { Response } from 'express';
import { CREDENTIAL_DAYS } from '../sign-in.ts';

export function sendConsentPage(response: Response, redirectUri: string): void {
  const { method, query, body } = response.req;
  const { token, ...request } = method === 'POST' ? body : query;
  const wasWrong = method === 'POST' && token !== undefined;
  const { host, origin } = new URL(redirectUri);
  const fields = Object.entries(request).map(
    ([name, value]) => `<input type="hidden" name="${escapeHtml(name)}" value="${escapeHtml(`${value}`)}">`,
  );

  response.status(wasWrong ? 403 : 200).set({
    // A browser also applies `form-action` to the redirect that follows a form.
    'content-security-policy': `default-src 'none'; style-src 'unsafe-inline'; form-action 'self' ${origin}; base-uri 'none'; frame-ancestors 'none'`,
    // With no referrer at all, the form's Origin would be "null", which the API refuses.
    'referrer-policy': 'same-origin',
    // A host may have opened this page as a pop-up, and must keep its reference to the window.
    'cross-origin-opener-policy': 'unsafe-none',
  });
  response.send(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Connect to Hubo</title>
<style>
  body { font: 1rem/1.5 system-ui; max-width: 32rem; margin: 4rem auto; padding: 0 1rem }
  input, button { font: inherit; padding: 0.4rem 0.8rem }
</style>
<h1>Let ${escapeHtml(host)} use Hubo?</h1>
<p>For ${CREDENTIAL_DAYS} days it can read every session, and start sessions that read and change your repositories and
spend your model credit. Go on only if you have just asked for this there yourself; otherwise close this page.</p>
<form method="post" action="authorize">
${fields.join('\n')}
<p><label for="token">Your named token, or Hubo's own: HUBO_TOKEN, or else the file "token" in Hubo's home. The host never sees it.</label></p>
<input id="token" name="token" type="password" autocomplete="off" required autofocus>
<button>Allow</button>
${wasWrong ? '<p role="alert">That token is wrong.</p>' : ''}
</form>
</html>
`);
}
