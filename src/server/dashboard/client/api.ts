import { signal } from '@preact/signals';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { EddError } from '../../../core/errors.ts';
import type { ErrorBody } from '../../../runtime/wire.ts';
import { token } from './token.ts';

export const UNREACHABLE = 'UNREACHABLE';

export const reachable = signal(true);
/** The server turned the last token down. */
export const refused = signal(false);
/** Rises when a page has changed something, so that every view reads afresh. */
export const revision = signal(0);

/** A path under /api, with the values that are put into it escaped. */
export function api(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return `/api${String.raw(parts, ...values.map(encodeURIComponent))}`;
}

interface Call {
  method?: string;
  body?: unknown;
  signal?: AbortSignal;
  accept?: string;
}

function errorOf({ error }: ErrorBody): EddError {
  return new EddError(error.code, error.message, error);
}

function lostContact(error: unknown, signal?: AbortSignal): never {
  if (signal?.aborted) throw error;
  reachable.value = false;
  throw new EddError(UNREACHABLE, 'The server does not answer.', {
    hint: 'Check that edd serve is running.',
  });
}

export async function request(path: string, { method, body, signal, accept }: Call = {}): Promise<Response> {
  const sent = token.peek();
  const headers = {
    authorization: `Bearer ${sent}`,
    'content-type': 'application/json',
    accept: accept ?? 'application/json',
  };
  const response = await fetch(path, { method, headers, signal, body: JSON.stringify(body) }).catch((error) =>
    lostContact(error, signal),
  );
  reachable.value = true;
  if (response.ok) return response;
  if (response.status === 401 && token.peek() === sent) {
    refused.value = true;
    token.value = '';
  }
  // A proxy in front of the server answers in its own way.
  const unexplained = { error: { code: 'HTTP_ERROR', message: `The server answered ${response.status}.` } };
  throw errorOf(await response.json().catch(() => unexplained));
}

/** Asks for a change, and has every view read afresh. */
export async function change<T>(method: string, path: string, body?: unknown): Promise<T> {
  try {
    return await (await request(path, { method, body })).json();
  } finally {
    revision.value++;
  }
}

/** Hands over server-sent events until the stream ends. `EventSource` cannot send the token. */
export async function stream<T>(path: string, call: Call, onEvent: (data: T) => void): Promise<void> {
  const { body } = await request(path, { ...call, accept: 'text/event-stream' });
  if (!body) return;
  const events = body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (;;) {
    const { value } = await events.read().catch((error) => lostContact(error, call.signal));
    if (!value) return;
    if (value.event === 'error') throw errorOf(JSON.parse(value.data));
    onEvent(JSON.parse(value.data));
  }
}
