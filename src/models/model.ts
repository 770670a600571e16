import type { EddError } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Usage } from '../core/usage.ts';

/** `data` is base64. */
export type Part = { text: string } | { mimeType: string; data: string };

/** Never changed once it has been sent: the cache remembers its hash. */
export interface ToolDeclaration {
  /** Any name. An adapter renames it on the wire where its provider needs that, and renames calls back. */
  name: string;
  description: string;
  /** JSON Schema of an object. */
  parameters: JsonObject;
}

export interface ToolCall {
  id?: string;
  name: string;
  args: JsonObject;
}

export interface ToolResult {
  call: ToolCall;
  text: string;
  ok: boolean;
}

interface AssistantMessage {
  role: 'assistant';
  /** The answer, without thoughts. */
  text: string;
  calls: ToolCall[];
  /** The provider's own form of this message, which it wants back unchanged. */
  native?: { provider: string; content: Json };
}

export type Message =
  { role: 'user'; parts: Part[] } | AssistantMessage | { role: 'tool'; results: ToolResult[] };

/** A tool that the provider runs itself. */
export type ProviderTool = { type: 'web_search'; maxUses?: number } | { type: 'code_execution' };

/** Plain data, so that it can be hashed for the cache and sent across the host. */
export interface ModelRequest {
  system?: string;
  messages: Message[];
  /** Like its items, never changed once it has been sent. */
  tools?: ToolDeclaration[];
  providerTools?: ProviderTool[];
  /** JSON Schema that the reply's text must follow. */
  responseSchema?: JsonObject;
  temperature?: number;
  maxTokens?: number;
}

export interface ModelReply {
  message: AssistantMessage;
  /** The model that really answered, as the provider names it. */
  modelVersion: string;
  usage: Usage;
  /** Pages that a web search drew on. */
  sources?: { title: string; url: string }[];
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Tells equal requests apart in the cache: a trial, a judge's sample, a retry. */
  sample?: string;
  /** Ask the model even if the cache has a reply. */
  fresh?: boolean;
  /** Called each time that the request is sent again after a failure. */
  onRetry?: () => void;
}

/**
 * `generate` resolves only with a real answer. An outage, or a blocked, refused, cut-off or malformed
 * reply, rejects with an `EddError` that is `incomplete`; an abort rejects with the signal's reason.
 */
export interface Model {
  readonly id: string;
  generate(request: ModelRequest, options?: CallOptions): Promise<ModelReply>;
}

/** Gives the model of an id, or the chosen model. It never throws: a missing key shows in `generate`. */
export type ModelSource = (id?: string) => Model;

/** All the models of one command, which share one cache and one budget. */
export interface Models {
  /** The chosen model's id. When it is `offline`, every request rejects with code `OFFLINE`. */
  readonly id: string;
  get: ModelSource;
  /** Everything so far, failed attempts included. */
  usage(): Usage;
  /** Why requests now fail at once: no key, a bad key, an unknown model, a daily quota, a cap. */
  stopped(): EddError | undefined;
  /** US dollars for so many tokens, or null when the model's price is unknown. It needs no key. */
  estimateCost(inputTokens: number, outputTokens: number, modelId?: string): Promise<number | null>;
  /** Whether `generate` would answer from the cache. */
  isCached(request: ModelRequest, options?: CallOptions, modelId?: string): boolean;
  readonly caps: Caps;
}

/** The limits in force for one command. `value` is `Infinity` where there is none. */
export interface Caps {
  maxCost: { value: number; isDefault: boolean };
  maxRequests: { value: number; isDefault: boolean };
}

export interface ModelOptions {
  model?: string;
  /** Agents at work get no cache and no default caps. */
  purpose: 'eval' | 'work';
  cache?: boolean;
  cacheOnly?: boolean;
  cacheDir?: string;
  maxCost?: number;
  maxRequests?: number;
  concurrency?: number;
  rpm?: number;
  /** For one HTTP request. */
  requestTimeoutMs?: number;
  maxRetries?: number;
  /** Hears of waits for a retry (one of each burst), and of a cache that cannot be written. */
  onNotice?: (message: string) => void;
}

export function userMessage(text: string): Message {
  return { role: 'user', parts: [{ text }] };
}
