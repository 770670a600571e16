import { onAbort } from './abort.ts';
import type { ModelFailure } from './failure.ts';

/** Servers round their delays up to whole seconds, so the last second of one is left to the pace. */
const ROUNDING_MS = 1000;
/** The pace settles where the two balance: at about one refusal in twenty requests. */
const SLOWER_PER_REFUSAL = 1.06;
const FASTER_PER_STREAK = 0.0003;
/** Timers fire late, and that much lateness is made up. */
const TIMER_SLACK_MS = 4;

export interface LimiterSettings {
  /** Requests in flight at first, and at most. */
  start: number;
  ceiling: number;
  rpm?: number;
  /** Replies slower than this suggest that the server is queueing them, so concurrency stops rising. */
  slowMs: number;
}

export interface Slot {
  /** Tells the limiter how the request went. */
  report(failure?: ModelFailure): void;
  release(): void;
}

export interface Limiter {
  acquire(options: { signal?: AbortSignal; first: boolean }): Promise<Slot>;
  /** Rejects all who wait. */
  clear(reason: Error): void;
}

interface Waiter {
  admit(): void;
  reject(reason: unknown): void;
}

/**
 * Finds what a service allows. Concurrency doubles each round trip while replies are prompt. After a
 * 429, starts are also spaced out: each refusal widens the gap, and a streak of answers narrows it.
 */
export function createLimiter({ start, ceiling, rpm, slowMs }: LimiterSettings): Limiter {
  const retries = new Set<Waiter>();
  const newcomers = new Set<Waiter>();
  const leastGap = rpm ? 60_000 / rpm : 0;
  let limit = start;
  let active = 0;
  let gap = 0;
  let widestGap = 0;
  let streak = 0;
  let nextStart = 0;
  /** Requests that started before this say nothing about the present pace. */
  let pacedSince = 0;
  const recent = { since: 0, answers: 0, answersBefore: 0 };
  let timer: NodeJS.Timeout | undefined;

  function pump(): void {
    clearTimeout(timer);
    while (active < limit) {
      const [next] = retries.size > 0 ? retries : newcomers;
      if (!next) return;
      const now = performance.now();
      if (now < nextStart) {
        timer = setTimeout(pump, nextStart - now);
        return;
      }
      nextStart = Math.max(Math.max(nextStart, now - TIMER_SLACK_MS) + gap, now + leastGap);
      next.admit();
    }
  }

  function answered(startedAt: number, now: number): void {
    if (now - recent.since > 1000)
      Object.assign(recent, { since: now, answers: 0, answersBefore: recent.answers });
    recent.answers++;
    if (now - startedAt < slowMs) limit = Math.min(ceiling, limit + 1);
    if (startedAt >= pacedSince) gap *= 1 - Math.min(0.05, FASTER_PER_STREAK * ++streak);
    if (gap < 0.1) gap = 0;
  }

  function refused(startedAt: number, now: number, delayMs = ROUNDING_MS): void {
    widestGap = Math.min(ROUNDING_MS, Math.max(widestGap, delayMs));
    streak = 0;
    if (gap === 0) {
      gap = 1000 / Math.max(recent.answers + active, recent.answersBefore);
      pacedSince = now;
    } else if (startedAt >= pacedSince) gap *= SLOWER_PER_REFUSAL;
    gap = Math.min(gap, widestGap);
    if (delayMs > ROUNDING_MS) {
      nextStart = Math.max(nextStart, now + delayMs - ROUNDING_MS);
      pacedSince = now;
    }
  }

  function takeSlot(): Slot {
    const startedAt = performance.now();
    let isHeld = true;
    active++;
    return {
      report(failure) {
        if (!failure) answered(startedAt, performance.now());
        else if (failure.remedy === 'slow') refused(startedAt, performance.now(), failure.delayMs);
        else if (failure.code === 'MODEL_TIMEOUT') limit = Math.ceil(limit / 2);
      },
      release() {
        if (isHeld) active--;
        isHeld = false;
        pump();
      },
    };
  }

  return {
    acquire: ({ signal, first }) =>
      new Promise((resolve, reject) => {
        const queue = first ? retries : newcomers;
        const forget = onAbort(signal, () => {
          waiter.reject(signal?.reason);
          pump();
        });
        const leave = (): void => {
          queue.delete(waiter);
          forget();
        };
        const waiter: Waiter = {
          admit() {
            leave();
            resolve(takeSlot());
          },
          reject(reason) {
            leave();
            reject(reason);
          },
        };
        queue.add(waiter);
        pump();
      }),
    clear(reason) {
      for (const waiter of [...retries, ...newcomers]) waiter.reject(reason);
      pump();
    },
  };
}
