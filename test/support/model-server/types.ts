import type { IncomingHttpHeaders } from 'node:http';

export type Args = Record<string, unknown>;

export interface Call {
  name: string;
  args?: Args;
}

export interface SeenMessage {
  role: 'user' | 'assistant' | 'tool';
  /** Its text parts, joined by line ends. */
  text: string;
  calls: Call[];
  results: { name: string; text: string; ok: boolean }[];
}

/** What a dialect reads from a request's body. */
export interface Conversation {
  system: string;
  messages: SeenMessage[];
  tools: { name: string; description: string; parameters: Args }[];
  providerTools: ('web_search' | 'code_execution')[];
  responseSchema?: Args;
  temperature?: number;
  maxTokens?: number;
}

/** A valid request, the same for every provider. */
export interface SeenRequest extends Conversation {
  provider: 'gemini' | 'vertex' | 'anthropic' | 'openai';
  model: string;
  /** The text of the last user message. */
  text: string;
  /** The results in the last message, if it answers tool calls. */
  toolResults: SeenMessage['results'];
  /** How many valid requests came before. */
  index: number;
  headers: IncomingHttpHeaders;
  /** As it came over the wire. */
  body: Args;
}

export const HTTP_FAULTS = {
  bad_request: 'The request is invalid.',
  bad_key: 'API key not valid.',
  unknown_model: 'The model is not found.',
  rate_limit: 'Too many requests.',
  daily_quota: 'You exceeded your current quota.',
  server_error: 'An internal error has occurred.',
  overloaded: 'The model is overloaded.',
};
export type HttpFault = keyof typeof HTTP_FAULTS;

/** These arrive as HTTP 200. */
export const REPLY_FAULTS = [
  'blocked_prompt',
  'safety',
  'max_tokens',
  'malformed_call',
  'empty',
  'unknown_finish',
] as const;
export type ReplyFault = (typeof REPLY_FAULTS)[number];

export type Fault = HttpFault | ReplyFault | 'reset' | 'garbled' | 'hang';

export interface Reply {
  text?: string;
  /** Sent as the text. */
  json?: unknown;
  calls?: Call[];
  thought?: string;
  /** Pages that a web search found. */
  sources?: { title: string; url: string }[];
  /** Anthropic's `pause_turn`. */
  pause?: boolean;
  /** By default, a token for four bytes. */
  usage?: { input: number; output: number };
  modelVersion?: string;
  fault?: Fault;
  /** Seconds, with the fault `rate_limit`. */
  retryAfter?: number;
  /** Sent as it is, in place of all the above. */
  raw?: HttpReply;
}

export interface HttpReply {
  status: number;
  headers?: Record<string, string>;
  body: unknown;
}

export type FullReply = Reply & Required<Pick<Reply, 'text' | 'calls' | 'usage' | 'modelVersion'>>;

export interface Dialect {
  /** The provider and model that a request is for, if its path is of this dialect. */
  route(path: string, body: Args): Pick<SeenRequest, 'provider' | 'model'> | undefined;
  knownModel: RegExp;
  /** Throws the reason for which the service would answer 400. */
  read(body: unknown, provider: SeenRequest['provider']): Conversation;
  write(reply: FullReply, request: SeenRequest): unknown;
  error(fault: HttpFault, message: string, retryAfter?: number): HttpReply;
}

export function ensure(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new Error(reason);
}

/** Every object in a JSON value. */
export function objectsIn(value: unknown): Args[] {
  if (!value || typeof value !== 'object') return [];
  return [...(Array.isArray(value) ? [] : [value as Args]), ...Object.values(value).flatMap(objectsIn)];
}

export function message(role: SeenMessage['role'], rest: Partial<SeenMessage>): SeenMessage {
  return { role, text: '', calls: [], results: [], ...rest };
}
