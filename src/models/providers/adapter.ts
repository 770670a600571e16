import type { Endpoint } from '../endpoint.ts';
import type { Tokens } from '../failure.ts';
import type { ModelName } from '../ids.ts';
import type { ModelReply, ModelRequest } from '../model.ts';

export interface Answer extends Omit<ModelReply, 'usage'> {
  tokens: Tokens;
  /** The provider wants this message back, to go on with it. */
  paused?: boolean;
}

/** Makes exactly one HTTP request. */
export type Adapter = (request: ModelRequest, signal?: AbortSignal) => Promise<Answer>;

export interface Connection extends ModelName {
  endpoint: Endpoint;
  proxy?: string;
  timeoutMs: number;
}

/** Constructs an SDK's client where it cannot see the environment's keys, headers and endpoints. */
export function withoutEnvironment<T>(construct: () => T): T {
  const { env } = process;
  process.env = {};
  try {
    return construct();
  } finally {
    process.env = env;
  }
}
