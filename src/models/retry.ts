import type { EddError } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import { sleep } from './abort.ts';
import type { Metered, MeteredAnswer } from './budget.ts';
import { isModelFailure, type ModelFailure, modelFailure } from './failure.ts';
import type { Limiter } from './limiter.ts';
import type { CallOptions, ModelRequest } from './model.ts';

/** A 429 mostly means that it was another request's turn, so many are borne while any get through. */
const RETRIES = { retry: 5, timeout: 1, slow: 50 };
const FIRST_DELAY_MS = { retry: 250, slow: 1000 };
const MAX_BACKOFF_MS = 16_000;
const MAX_DELAY_MS = 120_000;
/** How long nothing but 429s is borne: past a per-minute quota, or well past the delay that they name. */
const PATIENCE = { unnamedMs: 70_000, leastMs: 10_000, delays: 2.5 };
/** So many requests failing, with no answer between them, cannot all be at fault themselves. */
const OUTAGE_WITNESSES = 3;
const NOTICE_GAP_MS = 2000;

interface RetrySettings {
  maxRetries?: number;
  onNotice?: (message: string) => void;
  /** How long a stop lasts. A server must find out that a provider is back; a test run need not. */
  stopMs: number;
}

export interface Retrying {
  send(request: ModelRequest, options?: CallOptions): Promise<MeteredAnswer>;
  stopped(): EddError | undefined;
}

/** One request's failures. */
interface Attempts {
  retry: number;
  slow: number;
  /** The drought in which it first failed. */
  began?: Drought;
}

/** The failures since the last answer. */
interface Drought {
  since: number;
  lastAt: number;
  requests: Set<Attempts>;
  longestDelayMs?: number;
}

function hasOutlastedRateLimit({ since, longestDelayMs }: Drought): boolean {
  const { unnamedMs, leastMs, delays } = PATIENCE;
  const patience = longestDelayMs === undefined ? unnamedMs : Math.max(leastMs, longestDelayMs * delays);
  return performance.now() - since > patience;
}

function extended({ code, message, hint, remedy }: ModelFailure, more: string): ModelFailure {
  return modelFailure(code, `${message} ${more}`, { remedy, hint });
}

/** Sends through `limiter`, retries what may pass, and stops all requests when none can work. */
export function retrying(id: string, send: Metered, limiter: Limiter, settings: RetrySettings): Retrying {
  let halt = new AbortController();
  let haltedUntil = 0;
  let inFlight = 0;
  let drought: Drought | undefined;
  let announced = { at: Number.NEGATIVE_INFINITY, delayMs: 0 };

  function stopped(): EddError | undefined {
    if (halt.signal.aborted && performance.now() > haltedUntil) halt = new AbortController();
    return halt.signal.reason;
  }

  function stop(error: EddError): EddError {
    if (!stopped()) {
      haltedUntil = performance.now() + settings.stopMs;
      halt.abort(error);
      limiter.clear(error);
    }
    drought = undefined;
    return halt.signal.reason;
  }

  /** How long to wait before a request's next attempt. Throws when there is to be none. */
  function delayAfter(failure: ModelFailure, attempts: Attempts): number {
    const { code, remedy, delayMs } = failure;
    if (remedy === 'none') throw failure;
    if (remedy === 'stop' || stopped()) throw stop(failure);
    if (delayMs && delayMs > MAX_DELAY_MS) {
      throw stop(extended(failure, `It asks for a wait of ${Math.round(delayMs / 1000)} s.`));
    }
    const now = performance.now();
    // Where requests are few and far between, an old failure says nothing about this one.
    if (
      !drought ||
      (!attempts.began && now - drought.lastAt > PATIENCE.leastMs + (drought.longestDelayMs ?? 0))
    ) {
      drought = { since: now, lastAt: now, requests: new Set() };
    }
    drought.lastAt = now;
    attempts.began ??= drought;
    drought.requests.add(attempts);
    if (delayMs !== undefined) drought.longestDelayMs = Math.max(drought.longestDelayMs ?? 0, delayMs);
    if (remedy === 'slow' && inFlight === 0 && hasOutlastedRateLimit(drought)) {
      throw stop(extended(failure, 'Waiting did not help.'));
    }

    const count = ++attempts[remedy];
    if (count > (settings.maxRetries ?? RETRIES[code === 'MODEL_TIMEOUT' ? 'timeout' : remedy])) {
      const spent = extended(failure, `Gave up after ${plural(count, 'attempt')}.`);
      const isOutage = count > 1 && drought.requests.size >= OUTAGE_WITNESSES && attempts.began === drought;
      throw isOutage ? stop(spent) : spent;
    }
    const backoff = Math.min(MAX_BACKOFF_MS, FIRST_DELAY_MS[remedy] * 2 ** (count - 1));
    return delayMs ?? backoff * (0.75 + Math.random() / 2);
  }

  /** One notice stands for a burst of retries, unless a much longer wait follows. */
  function announce(failure: ModelFailure, delayMs: number): void {
    const at = performance.now();
    if (at - announced.at < NOTICE_GAP_MS && delayMs < announced.delayMs + NOTICE_GAP_MS) return;
    announced = { at, delayMs };
    settings.onNotice?.(`${id}: ${failure.message} Retrying in ${Number((delayMs / 1000).toFixed(2))} s.`);
  }

  async function attempt(request: ModelRequest, signal?: AbortSignal): Promise<MeteredAnswer> {
    inFlight++;
    try {
      const answer = await send(request, signal);
      drought = undefined;
      return answer;
    } finally {
      inFlight--;
    }
  }

  const sendWithRetries: Retrying['send'] = async (request, { signal, onRetry } = {}) => {
    if (stopped()) throw stopped();
    const attempts: Attempts = { retry: 0, slow: 0 };
    let turn = limiter.acquire({ signal, first: false });
    for (;;) {
      const slot = await turn;
      try {
        if (attempts.began) onRetry?.();
        const answer = await attempt(request, signal);
        slot.report();
        return answer;
      } catch (error) {
        signal?.throwIfAborted();
        if (!isModelFailure(error)) throw error;
        slot.report(error);
        const delayMs = delayAfter(error, attempts);
        announce(error, delayMs);
        // Any other failing request keeps its slot, so that an outage does not draw in the whole queue.
        if (error.remedy === 'slow') slot.release();
        await sleep(delayMs, signal, halt.signal);
        turn = limiter.acquire({ signal, first: true });
      } finally {
        slot.release();
      }
    }
  };

  return { send: sendWithRetries, stopped };
}
