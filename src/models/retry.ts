import type { EddError } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import { sleep } from './abort.ts';
import type { Metered } from './budget.ts';
import { isModelFailure, type ModelFailure, modelFailure } from './failure.ts';
import type { Limiter } from './limiter.ts';

const RETRIES = { retry: 5, slow: 6, timeout: 1 };
/** While other requests get answers, a 429 only means that it was not this one's turn. */
const RETRIES_IN_A_QUEUE = 50;
const FIRST_DELAY_MS = { retry: 250, slow: 1000 };
const MAX_DELAY_MS = 120_000;
/** So many requests failing, with no answer between them, cannot all be at fault themselves. */
const OUTAGE_WITNESSES = 3;
const NOTICE_GAP_MS = 2000;

export interface RetrySettings {
  maxRetries?: number;
  onNotice?: (message: string) => void;
  /** How long a stop lasts. A server must find out that a provider is back; a test run need not. */
  stopMs: number;
}

export interface Retrying {
  send: Metered;
  stopped(): EddError | undefined;
}

/** Sends through `limiter`, retries what may pass, and stops all requests when none can work. */
export function retrying(id: string, send: Metered, limiter: Limiter, settings: RetrySettings): Retrying {
  let halt = new AbortController();
  let haltedUntil = 0;
  let answers = 0;
  let failingRequests = 0;
  let lastNotice = Number.NEGATIVE_INFINITY;

  function stopped(): EddError | undefined {
    if (halt.signal.aborted && performance.now() > haltedUntil) {
      halt = new AbortController();
      failingRequests = 0;
    }
    return halt.signal.reason;
  }

  function stop(error: EddError): EddError {
    if (!stopped()) {
      haltedUntil = performance.now() + settings.stopMs;
      halt.abort(error);
      limiter.clear(error);
    }
    return halt.signal.reason;
  }

  function retriesFor({ code, remedy }: ModelFailure, othersAnswered: boolean): number {
    if (settings.maxRetries !== undefined) return settings.maxRetries;
    if (remedy === 'slow') return othersAnswered ? RETRIES_IN_A_QUEUE : RETRIES.slow;
    return code === 'MODEL_TIMEOUT' ? RETRIES.timeout : RETRIES.retry;
  }

  /** How long to wait before the next attempt. Throws when there is to be none. */
  function delayAfter(failure: ModelFailure, attempts: number, othersAnswered: boolean): number {
    const { code, message, remedy, hint, delayMs = 0 } = failure;
    if (remedy === 'stop') throw stop(failure);
    if (remedy === 'none') throw failure;
    if (delayMs > MAX_DELAY_MS) {
      const asked = `${message} It asks for a wait of ${Math.round(delayMs / 1000)} s.`;
      throw stop(modelFailure(code, asked, { remedy: 'stop', hint: 'Run again later.' }));
    }
    if (attempts > retriesFor(failure, othersAnswered)) {
      const spent = modelFailure(code, `${message} Gave up after ${plural(attempts, 'attempt')}.`, {
        remedy,
        hint,
      });
      const isOutage = attempts > 1 && !othersAnswered && failingRequests >= OUTAGE_WITNESSES;
      throw isOutage ? stop(spent) : spent;
    }
    const backoff = Math.min(32_000, FIRST_DELAY_MS[remedy] * 2 ** (attempts - 1));
    return failure.delayMs ?? backoff * (0.75 + Math.random() / 2);
  }

  function announce(failure: ModelFailure, delayMs: number): void {
    const now = performance.now();
    if (now - lastNotice < NOTICE_GAP_MS && (delayMs < NOTICE_GAP_MS || now - lastNotice < 100)) return;
    lastNotice = now;
    settings.onNotice?.(`${id}: ${failure.message} Retrying in ${Number((delayMs / 1000).toFixed(1))} s.`);
  }

  const sendWithRetries: Metered = async (request, signal) => {
    const attempts = { retry: 0, slow: 0 };
    let answersBefore: number | undefined;
    if (stopped()) throw stopped();
    let turn = limiter.acquire({ signal, first: false });
    for (;;) {
      const slot = await turn;
      try {
        const answer = await send(request, signal);
        answers++;
        failingRequests = 0;
        slot.report();
        return answer;
      } catch (error) {
        signal?.throwIfAborted();
        if (!isModelFailure(error)) throw error;
        slot.report(error);
        if (answersBefore === undefined && error.remedy !== 'none') failingRequests++;
        answersBefore ??= answers;
        const kind = error.remedy === 'slow' ? 'slow' : 'retry';
        const delayMs = delayAfter(error, ++attempts[kind], answers > answersBefore);
        if (!stopped()) announce(error, delayMs);
        // A failing request keeps its slot, so that an outage does not draw in the whole queue.
        if (kind === 'slow') slot.release();
        await sleep(delayMs, signal, halt.signal);
        turn = limiter.acquire({ signal, first: true });
      } finally {
        slot.release();
      }
    }
  };

  return { send: sendWithRetries, stopped };
}
