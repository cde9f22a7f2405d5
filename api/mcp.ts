// Mounts the MCP server of clients/mcp/ at POST /mcp.
import type { onSendAsyncHookHandler } from 'fastify';
import type { Send } from '../clients/mcp/http.ts';
import type { Context } from '../service/context.ts';
import { MAX_BODY_BYTES_WITH_ATTACHMENTS } from './body-limits.ts';
import { resourceMetadataUrl } from './oauth/routes.ts';
import { type App, problems } from './route.ts';

export function mcpRoute(app: App, { environment }: Context): void {
  const schema = {
    summary: "Hubo's tools for MCP hosts",
    description: 'JSON-RPC over Streamable HTTP, without sessions. The token may also come from OAuth.',
    response: problems,
  };
  const onSend: onSendAsyncHookHandler = async (_, reply) => {
    if (reply.statusCode !== 401) return;
    reply.header('www-authenticate', `Bearer resource_metadata="${resourceMetadataUrl(environment)}"`);
  };

  app.post(
    '/mcp',
    { schema, onSend, bodyLimit: MAX_BODY_BYTES_WITH_ATTACHMENTS },
    async ({ raw, body, headers }, reply) => {
      // Loaded late, since most services never see an MCP call.
      const { serveHttpRequest } = await import('../clients/mcp/http.ts');
      await serveHttpRequest(inProcess(app, `${headers.authorization}`), raw, reply.hijack().raw, body);
    },
  );
}

/** Calls the API in this process with the caller's token, so that every check applies and no socket is needed. */
function inProcess(app: App, authorization: string): Send {
  return async (url, { method, headers, body, signal }) => {
    signal?.throwIfAborted();
    const { payload, statusCode } = await app.inject({
      method: method as 'GET' | 'POST',
      url: url.href,
      // A role's key is its own token.
      headers: url.pathname === '/play' ? headers : { ...headers, authorization },
      body,
    });
    return new Response(payload, { status: statusCode });
  };
}
