import type { Interval } from './types.ts';

const TAIL = 0.025;

/** The chance of at most `k` successes in `n` tries. Terms are kept as logarithms, which do not underflow. */
function binomialCdf(k: number, n: number, p: number): number {
  const logOdds = Math.log(p / (1 - p));
  let logTerm = n * Math.log1p(-p);
  let sum = 0;
  for (let i = 0; i <= k; i++) {
    sum += Math.exp(logTerm);
    logTerm += Math.log((n - i) / (i + 1)) + logOdds;
  }
  return sum;
}

/** The highest rate that `successes` of `total` does not rule out. */
function upperBound(successes: number, total: number): number {
  if (successes === total) return 1;
  // Of the two equal tails, the one with fewer terms is summed.
  const tail = (p: number): number =>
    successes * 2 < total
      ? binomialCdf(successes, total, p)
      : 1 - binomialCdf(total - successes - 1, total, 1 - p);
  let [low, high] = [0, 1];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (tail(middle) > TAIL) low = middle;
    else high = middle;
  }
  return high;
}

/**
 * The Clopper-Pearson interval of a pass rate. Unlike its approximations it keeps 95% coverage where
 * evalsets live: few cases, and rates near 1.
 */
export function rateInterval(passed: number, total: number): Interval {
  return [1 - upperBound(total - passed, total), upperBound(passed, total)];
}

/** The chance that `k` fresh trials of a case all pass, estimated without bias. Each case needs `k` trials. */
export function passPowerK(cases: readonly { passed: number; trials: number }[], k: number): number {
  let sum = 0;
  for (const { passed, trials } of cases) {
    let chance = passed < k ? 0 : 1;
    for (let drawn = 0; drawn < k && chance > 0; drawn++) chance *= (passed - drawn) / (trials - drawn);
    sum += chance;
  }
  return cases.length === 0 ? 0 : sum / cases.length;
}

/** McNemar's exact test: the two-sided chance of so uneven a split if the change made no difference. */
export function pairedTest(broke: number, fixed: number): number {
  return Math.min(1, 2 * binomialCdf(Math.min(broke, fixed), broke + fixed, 0.5));
}
