import type { Agent, IncomingMessage } from 'node:http';
import { codeOf } from '../../core/errors.ts';
import { requireLazily } from '../../core/package.ts';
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

function proxyAgent(proxy: string): Agent {
  const { HttpsProxyAgent }: typeof import('https-proxy-agent') = requireLazily('https-proxy-agent');
  return new HttpsProxyAgent(proxy, { keepAlive: true });
}

/**
 * The `fetch` that the SDKs get. It takes a fraction of the CPU of Node's own, follows no redirect with
 * a key in hand, and turns all three providers' HTTP errors into failures in one place.
 */
export async function createFetch(connection: Connection): Promise<Fetch> {
  const { endpoint, proxy, timeoutMs } = connection;
  const { host, protocol } = new URL(endpoint.url);
  const { request } = await (protocol === 'https:' ? import('node:https') : import('node:http'));
  const agent = proxy ? proxyAgent(proxy) : undefined;
  const suspect = endpoint.official ? 'the network, then run again' : 'that the server is running there';
  const hint = `Check ${proxy ? 'HTTPS_PROXY and NO_PROXY' : suspect}.`;

  return (url, { method, headers, body, callerSignal: signal } = {}) =>
    new Promise((resolve, reject) => {
      const forget = onAbort(signal, () => fail(signal?.reason));
      // Without this header, a server is free to compress.
      const sent = { ...Object.fromEntries(headers as Headers), 'accept-encoding': 'identity' };
      const outgoing = request(
        String(url),
        { method, headers: sent, agent, timeout: CONNECT_TIMEOUT_MS },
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

      // The proxy's own refusal would otherwise be read as the provider's.
      outgoing.on('proxyConnect', ({ statusCode }: IncomingMessage) => {
        if (statusCode !== 200) lost(new Error(`the proxy answered HTTP ${statusCode}`));
      });
      outgoing.on('timeout', () => outgoing.socket?.connecting && lost(new Error('no answer')));
      outgoing.on('error', lost).end(body);
    });
}
