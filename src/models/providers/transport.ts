import type { IncomingMessage } from 'node:http';
import { codeOf } from '../../core/errors.ts';
import { onAbort } from '../abort.ts';
import { modelFailure } from '../failure.ts';
import type { Connection } from './adapter.ts';
import { httpFailure } from './http-failure.ts';

const MAX_REPLY_MIB = 64;
const CONNECT_TIMEOUT_MS = 10_000;
const JSON_HEADERS = new Headers({ 'content-type': 'application/json' });

/** The SDKs leak a listener on each signal that they are given, so the caller's goes past them. */
export interface FetchInit extends RequestInit {
  callerSignal?: AbortSignal;
}

export type Fetch = (url: string | URL | Request, init?: FetchInit) => Promise<Response>;

/** As much of a `Response` as the SDKs read. */
function asResponse(text: string): Response {
  const response = {
    ok: true,
    status: 200,
    headers: JSON_HEADERS,
    text: async () => text,
    json: async () => JSON.parse(text),
  };
  return response as Response;
}

/**
 * The `fetch` that the SDKs get. It takes a fraction of the CPU of Node's own, follows no redirect with
 * a key in hand, and turns all three providers' HTTP errors into failures in one place.
 */
export async function createFetch(connection: Connection): Promise<Fetch> {
  const { endpoint, timeoutMs } = connection;
  const { host, protocol } = new URL(endpoint.url);
  const { request } = await (protocol === 'https:' ? import('node:https') : import('node:http'));
  const hint = endpoint.official
    ? 'Check the network, then run again.'
    : 'Check that the server is running there.';

  return (url, { method, headers, body, callerSignal: signal } = {}) =>
    new Promise((resolve, reject) => {
      const forget = onAbort(signal, () => fail(signal?.reason));
      const outgoing = request(
        String(url),
        { method, headers: Object.fromEntries(headers as Headers), timeout: CONNECT_TIMEOUT_MS },
        receive,
      );
      const timer = setTimeout(() => {
        const message = `${host} did not answer in ${timeoutMs / 1000} s.`;
        fail(modelFailure('MODEL_TIMEOUT', message, { remedy: 'retry', hint }));
      }, timeoutMs);

      function finish(): void {
        clearTimeout(timer);
        forget();
      }

      function fail(cause: unknown): void {
        finish();
        outgoing.destroy();
        // The SDKs drop an error whose own words look like a timeout.
        reject(new Error('The request failed.', { cause }));
      }

      function lost(error: Error): void {
        const message = `The connection to ${host} failed (${codeOf(error) ?? error.message}).`;
        fail(modelFailure('MODEL_UNREACHABLE', message, { remedy: 'retry', hint }));
      }

      function receive(incoming: IncomingMessage): void {
        const chunks: Buffer[] = [];
        let size = 0;
        incoming.on('error', lost);
        incoming.on('data', (chunk: Buffer) => {
          chunks.push(chunk);
          size += chunk.length;
          if (size <= MAX_REPLY_MIB * 2 ** 20) return;
          fail(
            modelFailure('MODEL_BAD_REPLY', `The reply is over ${MAX_REPLY_MIB} MiB.`, { remedy: 'none' }),
          );
        });
        incoming.on('end', () => {
          finish();
          const text = Buffer.concat(chunks).toString();
          const { statusCode: status = 0 } = incoming;
          if (status === 200) resolve(asResponse(text));
          else fail(httpFailure({ status, headers: incoming.headers, text }, connection));
        });
      }

      outgoing.on('timeout', () => outgoing.socket?.connecting && lost(new Error('no answer')));
      outgoing.on('error', lost).end(body);
    });
}
