import type { CaseResult, Rate } from '../../evals/results.ts';
import { rateOf } from '../../evals/verdict.ts';
import type { Answers } from './bench.ts';
import { isNeighbours, isPositive, type Query } from './queries.ts';

export interface Scores {
  all?: Rate;
  positives?: Rate;
  /** Its own, and its neighbours' positives. */
  negatives?: Rate;
}

/** Two descriptions, over the queries that have a verdict under both. */
export interface Contrast {
  before: Scores;
  after: Scores;
  fixed: number;
  broken: number;
  /** Neighbours' queries that only the second description takes. */
  taken: string[];
}

/** The queries that were right in `from` and are wrong in `to`. */
export function lost(queries: readonly Query[], from: Answers, to: Answers): Query[] {
  return queries.filter(
    (query) => from.get(query)?.status === 'passed' && to.get(query)?.status === 'failed',
  );
}

export function contrast(queries: readonly Query[], before: Answers, after: Answers): Contrast {
  const paired = queries.filter((query) => before.has(query) && after.has(query));
  const scores = (answers: Answers): Scores => {
    const rate = (some: Query[]): Rate | undefined =>
      rateOf(some.map((query) => answers.get(query) as CaseResult));
    const negatives = paired.filter((query) => !isPositive(query));
    return { all: rate(paired), positives: rate(paired.filter(isPositive)), negatives: rate(negatives) };
  };
  const broken = lost(queries, before, after);
  return {
    before: scores(before),
    after: scores(after),
    fixed: lost(queries, after, before).length,
    broken: broken.length,
    taken: broken.filter(isNeighbours).map(({ text }) => text),
  };
}

/** 1, 0 or -1. The two sides weigh the same, or many negatives would reward a skill that never fires. */
export function direction({ before, after }: Contrast): number {
  const gain = (side: 'positives' | 'negatives'): number =>
    ((after[side]?.passed ?? 0) - (before[side]?.passed ?? 0)) / (before[side]?.of ?? 1);
  return Math.sign(gain('positives') + gain('negatives'));
}
