import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { isEddError } from '../core/errors.ts';
import { redactedJson } from '../core/redacted-json.ts';
import { toFailure } from '../runtime/events.ts';
import type { ErrorBody } from '../runtime/wire.ts';

const STATUSES: Record<string, ContentfulStatusCode> = {
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  UNKNOWN_AGENT: 404,
  UNKNOWN_RUN: 404,
  AGENT_EXISTS: 409,
  AGENT_FAILED: 409,
  AGENT_STOPPED: 409,
  BODY_TOO_LARGE: 413,
  BACKLOG_FULL: 429,
  DAILY_COST_CAP: 429,
  TOO_MANY_STREAMS: 429,
  SHUTTING_DOWN: 503,
};

/** What a client may know of an error. Of a bug in edd that is nothing: the operator gets it. */
export function errorBody(error: unknown): ErrorBody {
  const internal = {
    code: 'INTERNAL',
    message: "edd hit a bug of its own. The server's output has the details.",
  };
  return { error: isEddError(error) ? toFailure(error) : internal };
}

/** JSON with the process's keys hidden. */
export function sendJson(c: Context, value: unknown, status: ContentfulStatusCode = 200): Response {
  return c.body(redactedJson(value), status, {
    'content-type': 'application/json',
    'cache-control': 'no-store',
  });
}

/** An `EddError` is a 400 unless its code says more, or it is `incomplete`, which is a 503. */
export function sendError(c: Context, error: unknown): Response {
  const status = isEddError(error) ? (STATUSES[error.code] ?? (error.incomplete ? 503 : 400)) : 500;
  if (status === 401) c.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) c.header('retry-after', '1');
  return sendJson(c, errorBody(error), status);
}
