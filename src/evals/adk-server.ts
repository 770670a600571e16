// The part of ADK's API server (`adk api_server`, `adk web`) that an eval needs.
import * as z from 'zod';
import { EddError, messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { truncate } from '../core/text.ts';
import { check, formatPath } from '../core/validate.ts';

const jsonObject = z.record(z.string(), z.unknown()).transform((value) => value as JsonObject);

const Part = z.object({
  text: z.string().nullish(),
  thought: z.boolean().nullish(),
  functionCall: z
    .object({ id: z.string().nullish(), name: z.string(), args: jsonObject.nullish() })
    .nullish(),
  functionResponse: z.object({ id: z.string().nullish(), name: z.string(), response: z.unknown() }).nullish(),
});

export const AdkEvents = z.array(
  z.object({
    author: z.string(),
    content: z.object({ parts: z.array(Part).nullish() }).nullish(),
    partial: z.boolean().nullish(),
    errorCode: z.string().nullish(),
    errorMessage: z.string().nullish(),
    actions: z.object({ stateDelta: jsonObject.nullish() }).nullish(),
  }),
);
export type AdkEvent = z.output<typeof AdkEvents>[number];

export const AdkApps = z.array(z.string());

export const AdkSession = z.object({ id: z.string(), state: jsonObject.nullish() });

const Declaration = z.object({
  name: z.string(),
  description: z.string().default(''),
  parameters: jsonObject.optional(),
  parametersJsonSchema: jsonObject.optional(),
});

export const AdkAppInfo = z.object({
  agents: z.record(
    z.string(),
    z.object({
      instruction: z.string(),
      tools: z.array(z.object({ functionDeclarations: z.array(Declaration).default([]) })),
    }),
  ),
});

export interface AdkServer {
  /** The app that the URL names. */
  app?: string;
  /** Rejects with an `incomplete` error: from here, an agent's crash and its model's outage look alike. */
  request<S extends z.ZodType>(
    route: `${'GET' | 'POST' | 'DELETE'} /${string}`,
    schema: S,
    options?: { body?: object; signal?: AbortSignal },
  ): Promise<z.output<S>>;
}

function parseAddress(url: string): { base: string; app?: string } {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
    throw new EddError('INVALID_AGENT_URL', "The agent's address must be an HTTP URL with no credentials.", {
      hint: 'Use http://localhost:8000, or http://localhost:8000/apps/<app>. A token goes in ADK_API_TOKEN.',
    });
  }
  const [, prefix, named] = /^(.*?)(?:\/apps\/([^/]+)|\/dev-ui)?\/*$/.exec(
    parsed.pathname,
  ) as RegExpExecArray;
  const app = named ? decodeURIComponent(named) : parsed.searchParams.get('app');
  return { base: parsed.origin + prefix, app: app ?? undefined };
}

export function adkServer(url: string, timeoutMs: number): AdkServer {
  const { base, app } = parseAddress(url);
  const token = process.env.ADK_API_TOKEN;
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const failure = (code: string, what: string, hint: string): EddError =>
    new EddError(code, `The agent server at ${base} ${what}`, { hint, incomplete: true });

  async function exchange(route: string, body?: object, signal?: AbortSignal): Promise<[Response, string]> {
    const [method, path] = route.split(' ');
    // AbortSignal.any would leave a reference on the run's signal for each request.
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, timeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      signal?.throwIfAborted();
      const init = { method, headers, body: body && JSON.stringify(body), signal: stop.signal };
      const response = await fetch(base + path, { ...init, redirect: 'manual' });
      return [response, await response.text()];
    } catch (error) {
      signal?.throwIfAborted();
      if (stop.signal.aborted) {
        throw failure('AGENT_TIMEOUT', `gave no answer in ${timeoutMs / 1000} s.`, 'Raise --timeout.');
      }
      const reason = messageOf((error as Error).cause ?? error) || 'the connection failed';
      throw failure('AGENT_UNREACHABLE', `cannot be reached: ${reason}.`, 'Start it with `adk api_server`.');
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  return {
    app,
    async request(route, schema, { body, signal } = {}) {
      const [{ ok, status }, text] = await exchange(route, body, signal);
      if (!ok) {
        const hint = status === 401 ? 'Set ADK_API_TOKEN to its token.' : "The server's log says why.";
        throw failure('AGENT_REFUSED', `answered ${status} to ${route}: ${truncate(text.trim(), 300)}`, hint);
      }
      const result = check(schema, parseBody(text));
      if (result.ok) return result.value;
      const what = `does not answer ${route} as ADK does (${`${formatPath(result.path)} ${result.reason}`.trim()}).`;
      throw failure('AGENT_NOT_ADK', what, "Give the address of ADK's API server.");
    },
  };
}

/** A body that is not JSON stays text, which the schema then refuses. */
function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
