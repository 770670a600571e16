export interface RateLimit {
  requests: number;
  perMs: number;
  /** Makes it a token bucket of this size. Without it, the count starts anew in each window. */
  burst?: number;
}

/** Gives a function that admits a request with 0, or refuses it with the whole seconds to wait. */
export function rateLimiter({ requests, perMs, burst }: RateLimit): () => number {
  let left = burst ?? requests;
  let since: number | undefined;
  return () => {
    const now = performance.now();
    since ??= now;
    if (burst) {
      left = Math.min(burst, left + ((now - since) * requests) / perMs);
      since = now;
    } else if (now - since >= perMs) {
      left = requests;
      since = now - ((now - since) % perMs);
    }
    if (left < 1) return Math.ceil((burst ? ((1 - left) * perMs) / requests : since + perMs - now) / 1000);
    left--;
    return 0;
  };
}
