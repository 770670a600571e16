import { Hono } from 'hono';
import { EddError, isEddError } from '../core/errors.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { agentRoutes } from './agent-routes.ts';
import { sendError, sendJson } from './failure.ts';
import { checkRequest, requireToken } from './guards.ts';
import type { ServerEnv } from './request.ts';
import { runRoutes } from './run-routes.ts';

export interface AppOptions {
  runtime: Runtime;
  token: string;
  isReady(): boolean;
}

/**
 * Routes that are added to the app later get the same checks of Host and Origin and the same error
 * replies, and those under /api and /mcp need the token.
 */
export function createApp({ runtime, token, isReady }: AppOptions): Hono<ServerEnv> {
  const app = new Hono<ServerEnv>();
  app.onError((error, c) => {
    if (!isEddError(error)) runtime.report(error);
    return sendError(c, error);
  });
  app.notFound((c) =>
    sendError(c, new EddError('NOT_FOUND', `There is no ${c.req.method} route at this path.`)),
  );
  app.use(checkRequest);
  for (const path of ['/api/*', '/mcp/*']) app.use(path, requireToken(token));
  app.get('/healthz', (c) => sendJson(c, { ok: isReady() }, isReady() ? 200 : 503));
  app.route('/api', runRoutes(runtime));
  app.route('/api', agentRoutes(runtime));
  return app;
}
