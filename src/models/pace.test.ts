import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { type RateLimit, rateLimiter } from '../../test/support/model-server/rate-limit.ts';
import { mapConcurrently } from '../core/concurrency.ts';
import { sleep } from './abort.ts';
import { modelFailure } from './failure.ts';
import { createLimiter } from './limiter.ts';
import { retrying } from './retry.ts';

afterEach(() => vi.useRealTimers());

/** Runs requests against a service on a simulated clock. `secondsToWait` gives 0 to admit one. */
async function simulate(count: number, latencyMs: number, service: () => () => number) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
  // Each fake timer records a stack, which is most of the time that a simulation takes.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  onTestFinished(() => {
    Error.stackTraceLimit = stackTraceLimit;
  });
  const secondsToWait = service();
  const run = { sent: 0, lost: 0, seconds: 0 };
  const answer = async () => {
    run.sent++;
    const delayMs = secondsToWait() * 1000;
    await sleep(delayMs ? 5 : latencyMs);
    if (delayMs) throw modelFailure('MODEL_RATE_LIMITED', 'Rate limited.', { remedy: 'slow', delayMs });
    return {};
  };
  const limiter = createLimiter({ start: 8, ceiling: 128, slowMs: 18_000 });
  const { send } = retrying('model', answer, limiter, { stopMs: Infinity });
  const start = Date.now();
  const done = mapConcurrently(Array.from({ length: count }), 256, () => send({}).catch(() => run.lost++));
  for (let isDone = false; !isDone; isDone = vi.getTimerCount() === 0) {
    await new Promise(process.nextTick);
    vi.advanceTimersToNextTimer();
    await new Promise(process.nextTick);
  }
  await done;
  return { ...run, seconds: (Date.now() - start) / 1000 };
}

test.each<[RateLimit, number, number]>([
  [{ requests: 20, perMs: 1000 }, 400, 200],
  [{ requests: 50, perMs: 1000 }, 1000, 10],
  [{ requests: 10, perMs: 1000 }, 100, 10],
  [{ requests: 60, perMs: 5000 }, 600, 200],
  [{ requests: 15, perMs: 60_000 }, 100, 1000],
  [{ requests: 500, perMs: 60_000 }, 2000, 1000],
  [{ requests: 20, perMs: 1000, burst: 2 }, 400, 200],
  [{ requests: 30, perMs: 1000, burst: 30 }, 600, 50],
  [{ requests: 5, perMs: 1000, burst: 5 }, 100, 500],
  [{ requests: 50, perMs: 1000, burst: 5 }, 1000, 50],
  [{ requests: 10, perMs: 60_000, burst: 10 }, 60, 500],
])('uses nine tenths of %o, and loses nothing', async (limit, count, latencyMs) => {
  const { lost, seconds } = await simulate(count, latencyMs, () => rateLimiter(limit));
  const allowedSeconds = ((count - (limit.burst ?? 0)) * limit.perMs) / limit.requests / 1000;
  expect(lost).toBe(0);
  expect(allowedSeconds / seconds).toBeGreaterThan(0.9);
});

test.each([3, 6, 15])(
  'is not throttled by a service that refuses one request in %i at any pace',
  async (every) => {
    let seen = 0;
    const { lost, seconds } = await simulate(1000, 200, () => () => (seen++ % every === 0 ? 1 : 0));
    expect(lost).toBe(0);
    expect(seconds).toBeLessThan(20);
  },
);

test('waits out slow replies from a service that takes two at once', async () => {
  let busy = 0;
  const admit = () => {
    busy++;
    setTimeout(() => busy--, 30_000);
    return 0;
  };
  expect(await simulate(6, 30_000, () => () => (busy < 2 ? admit() : 1))).toMatchObject({ lost: 0 });
});

test('gives up on a service that refuses everything', async () => {
  const { sent, lost, seconds } = await simulate(1000, 0, () => () => 1);
  expect(lost).toBe(1000);
  expect(seconds).toBeLessThan(15);
  expect(sent).toBeLessThan(100);
});
