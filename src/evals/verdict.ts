import { passPowerK, rateInterval } from '../scoring/statistics.ts';
import type { CaseResult, CaseStatus, EvalsetResult, PlannedEvalset, Rate, Tally } from './results.ts';

/** The reason on a case that is a placeholder or awaits review. No threshold forgives one. */
export const UNFINISHED = 'UNFINISHED';

const TALLY_KEYS = { passed: 'passed', failed: 'failed', error: 'errors', skipped: 'skipped' } as const;

export function tally(cases: readonly { status: CaseStatus }[]): Tally {
  const counts = { total: cases.length, passed: 0, failed: 0, errors: 0, skipped: 0 };
  for (const { status } of cases) counts[TALLY_KEYS[status]]++;
  return counts;
}

export function rateOf(cases: readonly { status: CaseStatus }[]): Rate | undefined {
  const { passed, failed } = tally(cases);
  const of = passed + failed;
  return of > 0 ? { passed, of, interval: rateInterval(passed, of) } : undefined;
}

/** Whether a side misses the threshold even if every case without a verdict had passed. */
function failsRegardless(
  cases: readonly CaseResult[],
  planned: number | undefined,
  threshold: number,
): boolean {
  const { failed, skipped } = tally(cases);
  const counted = (planned ?? cases.length) - skipped;
  return counted > 0 && (counted - failed) / counted < threshold;
}

function passK(cases: readonly CaseResult[]): EvalsetResult['pass_k'] {
  const tried = cases.flatMap(({ trials, status }) =>
    trials && (status === 'passed' || status === 'failed')
      ? [{ passed: trials.filter((trial) => trial.passed).length, trials: trials.length }]
      : [],
  );
  const k = tried.reduce((fewest, { trials }) => Math.min(fewest, trials), Number.POSITIVE_INFINITY);
  return tried.length > 0 && k > 1 ? { k, value: passPowerK(tried, k) } : undefined;
}

/** `cutShort` says that the run ended before all its cases did. */
export function judgeEvalset(
  planned: PlannedEvalset,
  cases: readonly CaseResult[],
  cutShort: boolean,
): EvalsetResult {
  const { size, threshold } = planned;
  const positives = cases.filter((result) => result.should_trigger !== false);
  const negatives = cases.filter((result) => result.should_trigger === false);
  const summary = tally(cases);
  const unreported = cutShort && (!size || cases.length < size.positives + size.negatives);

  let status: CaseStatus = summary.passed + summary.failed > 0 ? 'passed' : 'skipped';
  if (summary.errors > 0 || unreported) status = 'error';
  if (
    failsRegardless(positives, size?.positives, threshold) ||
    failsRegardless(negatives, size?.negatives, threshold) ||
    cases.some((result) => result.reason?.code === UNFINISHED)
  ) {
    status = 'failed';
  }

  const sides =
    planned.kind === 'trigger' ? { recall: rateOf(positives), specificity: rateOf(negatives) } : {};
  return { ...planned, status, summary, accuracy: rateOf(cases), ...sides, pass_k: passK(cases) };
}
