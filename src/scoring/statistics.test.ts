import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoize } from '../core/collections.ts';
import { pairedTest, passPowerK, rateInterval } from './statistics.ts';

const ROUNDS = 2000;

function simulator(seed) {
  const draws = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 100_003 });
  let next = 0;
  const random = () => draws[next++ % draws.length] / 1e6;
  const successes = (tries, chance) => Array.from({ length: tries }, random).filter((r) => r < chance).length;
  const mean = (round) => Array.from({ length: ROUNDS }, round).reduce((sum, x) => sum + x, 0) / ROUNDS;
  return { random, successes, mean };
}

// From scipy.stats.binomtest(passed, total).proportion_ci().
test.each([
  [0, 0, 0, 1],
  [0, 10, 0, 0.308497],
  [3, 3, 0.292402, 1],
  [9, 10, 0.554984, 0.997471],
  [50, 100, 0.398321, 0.601679],
  [90_000, 100_000, 0.898124, 0.901853],
])('the interval of %i of %i', (passed, total, low, high) => {
  expect(rateInterval(passed, total)).toEqual([expect.closeTo(low, 5), expect.closeTo(high, 5)]);
});

test('intervals cover the true rate 95% of the time, with few cases and rates near 1 too', () => {
  const { successes, mean } = simulator(1);
  for (const total of [3, 10, 20, 50]) {
    const intervalOf = memoize((passed) => rateInterval(passed, total));
    for (const rate of [0.5, 0.8, 0.95, 0.99]) {
      const coverage = mean(() => {
        const [low, high] = intervalOf(successes(total, rate));
        return Number(low <= rate && rate <= high);
      });
      expect(coverage, `${rate} of ${total}`).toBeGreaterThanOrEqual(0.95);
    }
  }
});

test.each([
  [0, 0, 1],
  [4, 4, 1],
  [5, 0, 0.0625],
  [0, 6, 0.03125],
  [9, 1, 0.021484],
  [5100, 4900, 0.046586],
])('the p-value of %i broken and %i fixed', (broke, fixed, p) => {
  expect(pairedTest(broke, fixed)).toBeCloseTo(p, 5);
});

test('noise raises an alarm under 5% of the time, and a real drop nearly always', () => {
  const { random, mean } = simulator(2);
  const alarms = (drop) =>
    mean(() => {
      let [broke, fixed] = [0, 0];
      for (let index = 0; index < 60; index++) {
        const chance = 0.5 + (index % 6) / 10;
        const [before, after] = [random() < chance, random() < chance - drop];
        if (before && !after) broke++;
        if (after && !before) fixed++;
      }
      return Number(pairedTest(broke, fixed) < 0.05);
    });
  expect(alarms(0)).toBeLessThan(0.05);
  expect(alarms(0.35)).toBeGreaterThan(0.9);
});

test('pass^k is an unbiased estimate', () => {
  expect(
    passPowerK(
      [
        { passed: 4, trials: 5 },
        { passed: 1, trials: 2 },
      ],
      2,
    ),
  ).toBeCloseTo(0.3);
  const { successes, mean } = simulator(3);
  const estimate = mean(() => passPowerK([{ passed: successes(5, 0.7), trials: 5 }], 3));
  expect(Math.abs(estimate - 0.7 ** 3)).toBeLessThan(0.02);
});
