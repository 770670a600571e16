import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { EddError } from '../core/errors.ts';
import { bodyTooLarge, MAX_BODY_BYTES, type ServerEnv } from './request.ts';

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Refuses pages of other sites, including those that point their own name at this machine, and huge bodies. */
export const checkRequest: MiddlewareHandler<ServerEnv> = (c, next) => {
  const { host = '', origin, 'content-length': length } = c.env.incoming.headers;
  if (!LOOPBACK.test(host)) {
    const hint = 'Use localhost or 127.0.0.1. A proxy must rewrite the header.';
    throw new EddError('FORBIDDEN', 'The Host header does not name this machine.', { hint });
  }
  if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`)
    throw new EddError('FORBIDDEN', 'Requests from pages of another origin are refused.');
  if (Number(length) > MAX_BODY_BYTES) throw bodyTooLarge();
  return next();
};

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export function requireToken(token: string): MiddlewareHandler<ServerEnv> {
  const expected = digest(token);
  return (c, next) => {
    const [, given = ''] = /^Bearer +(.+)$/i.exec(c.env.incoming.headers.authorization ?? '') ?? [];
    if (timingSafeEqual(digest(given), expected)) return next();
    throw new EddError('UNAUTHORIZED', 'The token is missing or wrong.', {
      hint: 'Send "Authorization: Bearer <token>", with EDD_TOKEN or the token in the link that edd serve printed.',
    });
  };
}
