import type { Change, Comparison, NoiseTest } from '../evals/compare.ts';
import type { CaseStatus } from '../evals/results.ts';
import { counted, formatCount } from './format.ts';
import { NO_SKILL } from './wording.ts';

export const COMPARISON_VERDICTS: Record<Comparison['status'], string> = {
  passed: 'No regression',
  failed: 'Regression',
  error: 'Incomplete',
};

/** In the order shown. */
export const CHANGES: { change: Change; label: string; status: CaseStatus }[] = [
  { change: 'broken', label: 'Broken', status: 'failed' },
  { change: 'fixed', label: 'Fixed', status: 'passed' },
  { change: 'no_verdict', label: 'No verdict', status: 'error' },
  { change: 'added', label: 'Added', status: 'skipped' },
  { change: 'removed', label: 'Removed', status: 'skipped' },
];

const NOISE = {
  worse: 'worse than chance explains',
  better: 'better than chance explains',
  noise: 'within the noise',
};

function describeTest({ skill, broken, fixed, p_value, verdict }: NoiseTest): string {
  const scope = skill === undefined ? 'Model cases' : `Model cases of ${skill ?? NO_SKILL}`;
  const chance = p_value < 0.001 ? 'p < 0.001' : `p = ${p_value.toPrecision(2)}`;
  return `${scope}: ${formatCount(broken)} broke and ${formatCount(fixed)} fixed, ${NOISE[verdict]} (${chance}).`;
}

/** The sentences beside a comparison's verdict. */
export function comparisonReasons({ status, broken, fixed, added, unchanged, tests }: Comparison): string[] {
  if (broken.length + fixed.length + unchanged === 0) return ['No case has a verdict in both runs.'];
  const certain = broken.filter((pair) => pair.deterministic).length;
  const telling = tests.filter((test) =>
    test.skill === undefined ? test.broken + test.fixed > 0 : test.verdict !== 'noise',
  );
  const reasons = [
    ...(certain > 0 ? [`${counted(certain, 'deterministic case')} broke.`] : []),
    ...telling.map(describeTest),
    ...(status === 'error' ? ['The later run lacks verdicts that the earlier one has.'] : []),
  ];
  const newlyFailing = added.filter(({ after }) => after?.status === 'failed').length;
  const aside =
    newlyFailing > 0
      ? [`${counted(newlyFailing, 'added case')} failed, with no earlier result to compare.`]
      : [];
  return [...(reasons.length > 0 ? reasons : ['No case broke.']), ...aside];
}
