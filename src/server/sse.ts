import type { ServerResponse } from 'node:http';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { EddError } from '../core/errors.ts';
import { redactedJson } from '../core/redacted-json.ts';
import { errorBody } from './failure.ts';
import type { ServerContext } from './request.ts';

/** Proxies close a connection that stays silent. */
const HEARTBEAT_MS = 15_000;
/** A client that reads nothing for this long is dropped. It can resume with Last-Event-ID. */
const STALLED_MS = 60_000;
const MAX_WATCHERS = 1000;
const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-store',
  'x-accel-buffering': 'no',
};

export interface SseMessage {
  id?: number;
  event?: string;
  data: unknown;
}

/** `next` is not called again until the client has taken what it gave. Undefined ends the stream. */
export interface SseSource<Item> {
  next(): Promise<Item[] | undefined>;
  /** Called when the stream ends for any reason, maybe twice. */
  close(): void;
}

let openStreams = 0;

/** Call it before opening a stream that costs its client nothing to keep. */
export function requireRoomToWatch(): void {
  if (openStreams >= MAX_WATCHERS)
    throw new EddError('TOO_MANY_STREAMS', `${MAX_WATCHERS} streams are open already.`);
}

function frame({ id, event, data }: SseMessage): string {
  return `${id === undefined ? '' : `id: ${id}\n`}${event ? `event: ${event}\n` : ''}data: ${redactedJson(data)}\n\n`;
}

function drained(response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => response.destroy(), STALLED_MS);
    const done = (): void => {
      clearTimeout(timer);
      response.off('drain', done).off('close', done);
      resolve();
    };
    response.on('drain', done).on('close', done);
  });
}

async function pipe<Item>(
  source: SseSource<Item>,
  toMessage: (item: Item) => SseMessage,
  response: ServerResponse,
): Promise<void> {
  const heartbeat = setInterval(() => response.writableNeedDrain || response.write(':\n\n'), HEARTBEAT_MS);
  response.once('close', source.close);
  openStreams++;
  try {
    for (let items: Item[] | undefined = []; items && !response.destroyed; items = await source.next()) {
      const text = items.map((item) => frame(toMessage(item))).join('');
      if (text && !response.write(text)) await drained(response);
    }
  } catch (error) {
    response.write(frame({ event: 'error', data: errorBody(error) }));
  } finally {
    openStreams--;
    clearInterval(heartbeat);
    source.close();
    response.end();
  }
}

/** Streams straight to the socket. A failure of the source ends the stream with an `error` event. */
export function sendEvents<Item>(
  c: ServerContext,
  source: SseSource<Item>,
  toMessage: (item: Item) => SseMessage,
  headers: Record<string, string> = {},
): Response {
  c.env.outgoing.writeHead(200, { ...HEADERS, ...headers }).flushHeaders();
  void pipe(source, toMessage, c.env.outgoing);
  return RESPONSE_ALREADY_SENT;
}
