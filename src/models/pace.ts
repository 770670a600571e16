/** Rates are requests a second. */
const FIRST_RATE = 32;
const LEAST_RATE = 1;
/** How much faster than the service accepts to send: at its limit, and while the limit is unknown. */
const GAIN = { steady: 1.1, probing: 2 };
/** An accepted rate that moves by more than this is following edd's pace, not a limit. */
const DRIFT = 0.15;
/** A measurement lasts a second, and longer if that gives too few requests to go by. */
const PERIOD = { leastMs: 1000, leastStarts: 10, mostMs: 5000 };
/** Servers round a delay up to whole seconds, so one this short does not call for a general pause. */
const SHORT_DELAY_MS = 1000;
/** Timers fire late, and this much lateness is made up. */
const TIMER_SLACK_MS = 20;

interface Pace {
  /** Milliseconds until a request may start. At 0, the caller must start one. */
  claim(): number;
  /** The service answered 429. */
  refused(delayMs?: number): void;
}

/**
 * Spaces out the starts of requests. It does nothing until the first 429. From then on it measures the
 * rate that the service accepts and sends a little faster, which also notices when more is allowed.
 * Refusals that slowing down does not cure, as from a shared quota, do not slow it for long.
 */
export function createPace(rpm = Number.POSITIVE_INFINITY): Pace {
  let rate = Number.POSITIVE_INFINITY;
  let settledAt = 0;
  let nextStart = Number.NEGATIVE_INFINITY;
  let period = { since: 0, starts: 0, refusals: 0 };
  let lastAccepted = 0;

  function measure(now: number): void {
    const { since, starts, refusals } = period;
    const elapsed = now - since;
    const wasIdle = now - nextStart > PERIOD.leastMs;
    if (!wasIdle) {
      if (elapsed < (starts < PERIOD.leastStarts ? PERIOD.mostMs : PERIOD.leastMs)) return;
      lastAccepted = (Math.max(0, starts - refusals) * 1000) / elapsed;
      const hasMoved = Math.abs(lastAccepted - settledAt) > settledAt * DRIFT;
      if (hasMoved) settledAt = lastAccepted;
      const aim = lastAccepted * (hasMoved ? GAIN.probing : GAIN.steady);
      rate = Math.max(aim, refusals > 0 ? LEAST_RATE : rate);
    }
    period = { since: now, starts: 0, refusals: 0 };
  }

  return {
    claim() {
      const now = performance.now();
      if (now < nextStart) return nextStart - now;
      measure(now);
      period.starts++;
      nextStart = Math.max(Math.max(nextStart, now - TIMER_SLACK_MS) + 1000 / rate, now + 60_000 / rpm);
      return 0;
    },
    refused(delayMs = 0) {
      period.refusals++;
      if (!Number.isFinite(rate)) rate = Math.max(FIRST_RATE, lastAccepted, period.starts);
      if (delayMs > SHORT_DELAY_MS) nextStart = Math.max(nextStart, performance.now() + delayMs);
    },
  };
}
