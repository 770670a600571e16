import { groupBy } from '../../core/collections.ts';
import { hash } from '../../core/hash.ts';
import { inputOf, type PlannedCase } from '../../evals/plan.ts';

export interface Division {
  shown: PlannedCase[];
  /** Whoever writes the code learns only how many of these fail. */
  held: PlannedCase[];
}

function sortOf({ evalset, testCase }: PlannedCase): string {
  const negative =
    testCase.type === 'trigger'
      ? !testCase.shouldTrigger
      : testCase.checks.some(({ type }) => type === 'error');
  return `${evalset} ${testCase.type} ${negative}`;
}

/** Holds back a third of each evalset's results, errors, positives and negatives. */
export function holdBack(cases: readonly PlannedCase[]): Division {
  const held = new Set(
    [...groupBy(cases, sortOf).values()].flatMap((alike) =>
      alike
        .map((planned) => ({ planned, rank: hash(inputOf(planned.testCase)) }))
        .sort((a, b) => (a.rank < b.rank ? -1 : 1))
        .slice(0, Math.round(alike.length / 3))
        .map(({ planned }) => planned),
    ),
  );
  return { shown: cases.filter((planned) => !held.has(planned)), held: [...held] };
}
