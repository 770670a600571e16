/** What some model requests took. A reply from edd's cache counts under `cached`, and is free. */
export interface Usage {
  requests: number;
  cached: number;
  input_tokens: number;
  /** Thinking included. */
  output_tokens: number;
  /** The part of `input_tokens` that the provider served from its own prompt cache. */
  cached_tokens: number;
  /** Null when a model's price is unknown. */
  cost_usd: number | null;
}

export const NO_USAGE: Readonly<Usage> = Object.freeze({
  requests: 0,
  cached: 0,
  input_tokens: 0,
  output_tokens: 0,
  cached_tokens: 0,
  cost_usd: 0,
});

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    requests: a.requests + b.requests,
    cached: a.cached + b.cached,
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cached_tokens: a.cached_tokens + b.cached_tokens,
    cost_usd: a.cost_usd === null || b.cost_usd === null ? null : a.cost_usd + b.cost_usd,
  };
}

/** What was used between two readings of a running total. */
export function usageSince(before: Usage, now: Usage): Usage {
  return {
    requests: now.requests - before.requests,
    cached: now.cached - before.cached,
    input_tokens: now.input_tokens - before.input_tokens,
    output_tokens: now.output_tokens - before.output_tokens,
    cached_tokens: now.cached_tokens - before.cached_tokens,
    cost_usd: now.cost_usd === null ? null : now.cost_usd - (before.cost_usd ?? 0),
  };
}
