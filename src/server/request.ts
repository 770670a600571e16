// Reading what a client sent.
import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type * as z from 'zod';
import { parseJson } from '../core/documents.ts';
import { EddError, messageOf } from '../core/errors.ts';
import { check, formatPath } from '../core/validate.ts';

export type ServerEnv = { Bindings: HttpBindings };
export type ServerContext = Context<ServerEnv>;

export const MAX_BODY_BYTES = 2 ** 20;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function bodyTooLarge(): EddError {
  return new EddError('BODY_TOO_LARGE', 'The body is over the limit of 1 MiB.');
}

/** From Node's own stream, since a web `Request` costs more than a whole turn does. */
export function readBytes(incoming: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else reject(bodyTooLarge());
    });
    incoming.on('end', () => resolve(Buffer.concat(chunks)));
    incoming.on('error', () => reject(new EddError('BAD_REQUEST', 'The body was cut short.')));
  });
}

/** Parses a part of a request, or throws a 400 that names what is wrong in it. */
export function parseInput<S extends z.ZodType>(schema: S, value: unknown, what: string): z.output<S> {
  const result = check(schema, value);
  if (result.ok) return result.value;
  throw new EddError('BAD_REQUEST', `${formatPath(result.path) || what}: ${result.reason}`);
}

export async function readBody<S extends z.ZodType>(c: ServerContext, schema: S): Promise<z.output<S>> {
  const bytes = await readBytes(c.env.incoming);
  if (bytes.length === 0) throw new EddError('BAD_REQUEST', 'The body is empty, and must be JSON.');
  let value: unknown;
  try {
    value = parseJson(utf8.decode(bytes), 'body').value;
  } catch (error) {
    throw new EddError('BAD_REQUEST', `The body cannot be read. ${messageOf(error)}`);
  }
  return parseInput(schema, value, 'The body');
}

export function readQuery<S extends z.ZodType>(c: ServerContext, schema: S): z.output<S> {
  return parseInput(schema, c.req.query(), 'The query');
}
