/**
 * A strict local stand-in for Gemini, Vertex AI, Anthropic and OpenAI's two APIs. It refuses what
 * the services refuse, and answers as the test says. It proves plumbing, never a model's quality.
 *
 *     const server = await modelServer({                        // from ./vitest.ts; closes with the test
 *       respond: ({ text, tools, toolResults, responseSchema }) => {
 *         if (toolResults[0]) return `It is ${toolResults[0].text}.`;
 *         if (text.includes('slug')) return { calls: [{ name: 'slugify', args: { text } }] };
 *         if (responseSchema) return { json: { passed: true } };
 *         return { fault: 'safety' };
 *       },
 *     });
 *     const project = tempProject(files, server.env);           // or loadProject(root, server.env)
 *     server.requests                                           // every valid request so far
 *
 * `respond` may be async. When it gives nothing, the server repeats the user's text or the tool results,
 * calls no tool, and gives a valid value if a schema is asked for. types.ts has the request, the reply and
 * the faults. The faults that edd retries (`server_error`, `overloaded`, `rate_limit`, `reset`, `garbled`)
 * take seconds to give up on, so a quick test of "no answer" uses `safety`, `bad_request` or `bad_key`.
 * An OpenAI model is unknown if its name holds "unknown" or "missing". main.ts runs it as a process.
 */
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as z from 'zod';
import { anthropic } from './anthropic.ts';
import { gemini } from './gemini.ts';
import { openai } from './openai.ts';
import { type RateLimit, rateLimiter } from './rate-limit.ts';
import { responses } from './responses.ts';
import { sampleOf } from './sample.ts';
import {
  type Conversation,
  type Dialect,
  ensure,
  type FullReply,
  HTTP_FAULTS,
  type HttpFault,
  type HttpReply,
  type Reply,
  type SeenRequest,
} from './types.ts';

export type { Fault, Reply, SeenRequest } from './types.ts';

export const API_KEY = 'local-model-server-key';

export type Respond = (
  request: SeenRequest,
) => string | Reply | undefined | Promise<string | Reply | undefined>;

export interface ModelServerOptions {
  respond?: Respond;
  /** From a request's arrival to its reply. */
  latencyMs?: number;
  rateLimit?: RateLimit;
  /** False leaves `requests` empty, for long benchmarks. */
  record?: boolean;
  port?: number;
}

export interface ModelServer {
  url: string;
  /** Points every provider at this server, with its key. */
  env: Record<string, string>;
  requests: SeenRequest[];
  /** `received` counts every request; `rejected` holds why each invalid one got a 400. */
  stats: { received: number; rateLimited: number; mostInFlight: number; rejected: string[] };
  close(): Promise<void>;
}

function plainReply({ responseSchema, toolResults, text }: SeenRequest): Reply {
  if (responseSchema) return { json: sampleOf(responseSchema) };
  return { text: toolResults.map((result) => result.text).join('\n') || `You said: ${text.slice(0, 200)}` };
}

function complete(reply: Reply, request: SeenRequest, requestBytes: number): FullReply {
  const { json, calls = [], fault, modelVersion = request.model } = reply;
  const text = json === undefined ? (reply.text ?? (fault ? 'The answer is' : '')) : JSON.stringify(json);
  const output = Math.ceil((Buffer.byteLength(text) + JSON.stringify(calls).length) / 4);
  const usage = reply.usage ?? { input: Math.ceil(requestBytes / 4), output };
  const full = { ...reply, text, calls, usage, modelVersion };
  const { maxTokens = usage.output } = request;
  return usage.output > maxTokens
    ? { ...full, fault: 'max_tokens', usage: { ...usage, output: maxTokens } }
    : full;
}

function readConversation(dialect: Dialect, body: unknown, provider: SeenRequest['provider']): Conversation {
  const conversation = dialect.read(body, provider);
  const names = new Set(conversation.tools.map(({ name }) => name));
  ensure(names.size === conversation.tools.length, 'Tool names must be unique.');
  return conversation;
}

export async function startModelServer(options: ModelServerOptions = {}): Promise<ModelServer> {
  const { respond, latencyMs = 0, rateLimit, record = true, port = 0 } = options;
  const requests: SeenRequest[] = [];
  const stats: ModelServer['stats'] = { received: 0, rateLimited: 0, mostInFlight: 0, rejected: [] };
  const secondsToWait = rateLimit ? rateLimiter(rateLimit) : () => 0;
  let valid = 0;
  let inFlight = 0;

  async function answer(
    { url = '', headers }: IncomingMessage,
    bytes: Buffer,
  ): Promise<HttpReply | 'reset' | 'hang'> {
    const due = latencyMs > 0 && new Promise((resolve) => setTimeout(resolve, latencyMs));
    // Google Cloud's token exchange, for a credentials file that names this server.
    if (url === '/token') return { status: 200, body: { access_token: API_KEY, expires_in: 3600 } };
    const body = JSON.parse(bytes.toString() || '{}');
    const path = url.replace(/\?.*/, '');
    const dialect = [gemini, anthropic, openai, responses].find((each) => each.route(path, body));
    const route = dialect?.route(path, body);
    if (!dialect || !route) return { status: 404, body: 'Not found' };
    const refuse = (fault: HttpFault, detail = '', retryAfter = 1) =>
      dialect.error(fault, `${HTTP_FAULTS[fault]} ${detail}`.trim(), retryAfter);

    const key =
      headers['x-goog-api-key'] ?? headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '');
    // The services really do echo a bad key.
    if (key !== API_KEY) return refuse('bad_key', `Got: ${key}`);
    if (!dialect.knownModel.test(route.model)) return refuse('unknown_model', route.model);
    const wait = secondsToWait();
    if (wait > 0) {
      stats.rateLimited++;
      return refuse('rate_limit', '', wait);
    }
    let conversation: Conversation;
    try {
      conversation = readConversation(dialect, body, route.provider);
    } catch (error) {
      stats.rejected.push(error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message);
      return refuse('bad_request', stats.rejected.at(-1));
    }

    const text = conversation.messages.findLast(({ role }) => role === 'user')?.text ?? '';
    const toolResults = conversation.messages.at(-1)?.results ?? [];
    const request = { ...route, ...conversation, text, toolResults, index: valid++, headers, body };
    if (record) requests.push(request);
    const given = (await respond?.(request)) ?? plainReply(request);
    const reply = typeof given === 'string' ? { text: given } : given;
    await due;
    const { fault, raw, retryAfter } = reply;
    if (raw) return raw;
    if (fault === 'reset' || fault === 'hang') return fault;
    if (fault === 'garbled') return { status: 200, body: '{"candidates": [{"cont' };
    if (fault && fault in HTTP_FAULTS) return refuse(fault as HttpFault, '', retryAfter);
    return { status: 200, body: dialect.write(complete(reply, request, bytes.length), request) };
  }

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse, bytes: Buffer): Promise<void> {
    stats.received++;
    stats.mostInFlight = Math.max(stats.mostInFlight, ++inFlight);
    const reply = await answer(incoming, bytes).catch((error: Error): HttpReply => {
      console.error('The model server failed:', error);
      return { status: 400, body: { error: { message: `The model server failed: ${error.message}` } } };
    });
    inFlight--;
    if (reply === 'reset') outgoing.socket?.resetAndDestroy();
    if (typeof reply === 'string') return;
    outgoing.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    outgoing.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  }

  const server = createServer((incoming, outgoing) => {
    const chunks: Buffer[] = [];
    incoming
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => serve(incoming, outgoing, Buffer.concat(chunks)));
  });
  await new Promise<void>((resolve) => server.listen(port, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GOOGLE_VERTEX_BASE_URL: url,
      GOOGLE_API_KEY: API_KEY,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: API_KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: API_KEY,
    },
    requests,
    stats,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
