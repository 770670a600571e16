import { onAbort } from './abort.ts';
import type { ModelFailure } from './failure.ts';
import { createPace } from './pace.ts';

interface LimiterSettings {
  /** Requests in flight at first, and at most. */
  start: number;
  ceiling: number;
  rpm?: number;
  /** Replies slower than this suggest that the server is queueing them, so concurrency stops rising. */
  slowMs: number;
}

interface Slot {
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

/** Admits requests in turn, retries first. Concurrency doubles each round trip while replies are prompt. */
export function createLimiter({ start, ceiling, rpm, slowMs }: LimiterSettings): Limiter {
  const retries = new Set<Waiter>();
  const newcomers = new Set<Waiter>();
  const pace = createPace(rpm);
  let limit = start;
  let active = 0;
  let timer: NodeJS.Timeout | undefined;

  function pump(): void {
    clearTimeout(timer);
    while (active < limit) {
      const [next] = retries.size > 0 ? retries : newcomers;
      if (!next) return;
      const wait = pace.claim();
      if (wait > 0) {
        timer = setTimeout(pump, wait);
        return;
      }
      next.admit();
    }
  }

  function takeSlot(): Slot {
    const startedAt = performance.now();
    let isHeld = true;
    active++;
    return {
      report(failure) {
        if (failure?.remedy === 'slow') pace.refused(failure.delayMs);
        else if (failure?.code === 'MODEL_TIMEOUT') limit = Math.ceil(limit / 2);
        else if (!failure && performance.now() - startedAt < slowMs) limit = Math.min(ceiling, limit + 1);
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
