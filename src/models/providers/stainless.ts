// Anthropic's and OpenAI's SDKs come from one generator, Stainless, and take the same options.
import type { Connection } from './adapter.ts';
import { createFetch, type Fetch, type FetchInit } from './transport.ts';

interface ClientOptions {
  baseURL: string;
  apiKey: string;
  fetch: Fetch;
  timeout: number;
  maxRetries: number;
}

export async function clientOptions(connection: Connection): Promise<ClientOptions> {
  // The SDK insists on a key even for a local server that wants none.
  const { url: baseURL, key: apiKey = 'none' } = connection.endpoint;
  // The transport's own timeout comes first.
  const timeout = connection.timeoutMs * 2;
  return { baseURL, apiKey, fetch: await createFetch(connection), timeout, maxRetries: 0 };
}

export function callOptions(callerSignal: AbortSignal | undefined): { fetchOptions: object } {
  return { fetchOptions: { callerSignal } satisfies FetchInit };
}
