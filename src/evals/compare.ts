import { groupBy } from '../core/collections.ts';
import { pairedTest } from '../scoring/statistics.ts';
import type { CaseResult, RunReport } from './results.ts';

/** How often, at most, chance alone is called a regression. */
const FALSE_ALARM_RATE = 0.05;

export type Change = 'broken' | 'fixed' | 'no_verdict' | 'added' | 'removed';

export interface CasePair extends Pick<CaseResult, 'skill' | 'evalset' | 'id'> {
  /** No model had a part in its failure, so a change in its verdict is not chance. */
  deterministic: boolean;
  before?: CaseResult;
  after?: CaseResult;
}

/** Whether the model cases of one skill, or of the whole run, changed by more than chance explains. */
export interface NoiseTest {
  /** Absent for the whole run. */
  skill?: string | null;
  broken: number;
  fixed: number;
  /** One-sided, and corrected for the number of tests made. */
  p_value: number;
  verdict: 'worse' | 'better' | 'noise';
}

export type ComparedRun = Pick<
  RunReport,
  'id' | 'started_at' | 'model' | 'status' | 'summary' | 'usage' | 'duration_ms' | 'interrupted'
>;

export interface Comparison extends Record<Change, CasePair[]> {
  version: 1;
  /** `error`: no regression was found, but too little of the later run has a verdict to rule one out. */
  status: 'passed' | 'failed' | 'error';
  before: ComparedRun;
  after: ComparedRun;
  /** Cases with the same verdict in both runs. */
  unchanged: number;
  /** The whole run first, then each skill that changed enough to be tested alone. */
  tests: NoiseTest[];
}

const keyOf = ({ skill, evalset, id }: CaseResult): string => `${skill ?? ''}\0${evalset}\0${id}`;
const hasVerdict = ({ status }: CaseResult): boolean => status === 'passed' || status === 'failed';

/** A remote agent makes no request through edd, yet its cases are conversations with a model all the same. */
function involvesModel({ kind, usage, timeline = [] }: CaseResult): boolean {
  const requests = usage ? usage.requests + usage.cached : 0;
  return kind === 'trigger' || requests > 0 || timeline.some(({ type }) => type === 'user_message');
}

/** It is the failure that counts: a skill that now throws before its first request did not fail by chance. */
function isDeterministic(sides: CaseResult[]): boolean {
  const failed = sides.filter(({ status }) => status === 'failed');
  return !(failed.length > 0 ? failed : sides).some(involvesModel);
}

function changeOf({ before, after }: CasePair): Change | 'unchanged' {
  if (!before) return 'added';
  if (!after) return 'removed';
  if (!hasVerdict(before) || !hasVerdict(after)) return 'no_verdict';
  if (before.status === after.status) return 'unchanged';
  return after.status === 'failed' ? 'broken' : 'fixed';
}

function pairCases(before: RunReport, after: RunReport): CasePair[] {
  const earlier = new Map(before.cases.map((result) => [keyOf(result), result]));
  const later = new Map(after.cases.map((result) => [keyOf(result), result]));
  return Array.from(new Map([...later, ...earlier]), ([key, { skill, evalset, id }]) => {
    const sides = { before: earlier.get(key), after: later.get(key) };
    return {
      skill,
      evalset,
      id,
      deterministic: isDeterministic(Object.values(sides).filter((side) => side !== undefined)),
      ...sides,
    };
  });
}

const oneSided = (broken: number, fixed: number): number =>
  broken === fixed ? 1 : pairedTest(broken, fixed) / 2;

/**
 * Each skill is tested alone too, or one skill's fixes would hide another's collapse. The false-alarm rate
 * is shared among the tests (Bonferroni), leaving out skills with too few changes ever to be significant.
 */
function noiseTests(changed: CasePair[]): NoiseTest[] {
  const bySkill = groupBy(changed, (pair) => pair.skill);
  const testable = [...bySkill].filter(
    ([, pairs]) => bySkill.size > 1 && oneSided(pairs.length, 0) <= FALSE_ALARM_RATE,
  );
  const groups = [[undefined, changed] as const, ...testable];
  return groups.map(([skill, pairs]) => {
    const broken = pairs.filter((pair) => changeOf(pair) === 'broken').length;
    const fixed = pairs.length - broken;
    const p_value = Math.min(1, oneSided(broken, fixed) * groups.length);
    const direction = broken > fixed ? 'worse' : 'better';
    return { skill, broken, fixed, p_value, verdict: p_value <= FALSE_ALARM_RATE ? direction : 'noise' };
  });
}

function brief({
  id,
  started_at,
  model,
  status,
  summary,
  usage,
  duration_ms,
  interrupted,
}: RunReport): ComparedRun {
  return { id, started_at, model, status, summary, usage, duration_ms, interrupted };
}

/**
 * Pairs the cases of two runs. It is a regression when a deterministic case broke, or when more model
 * cases broke than chance explains.
 */
export function compareRuns(before: RunReport, after: RunReport): Comparison {
  const groups = groupBy(pairCases(before, after), changeOf);
  const having = (change: Change | 'unchanged'): CasePair[] => groups.get(change) ?? [];
  const [broken, fixed, unchanged] = [having('broken'), having('fixed'), having('unchanged').length];
  const tests = noiseTests([...broken, ...fixed].filter((pair) => !pair.deterministic));
  const regressed =
    broken.some((pair) => pair.deterministic) || tests.some(({ verdict }) => verdict === 'worse');
  const incomplete =
    broken.length + fixed.length + unchanged === 0 ||
    after.interrupted ||
    after.summary.total < after.planned ||
    after.problems.some(({ severity }) => severity === 'error') ||
    having('no_verdict').some((pair) => pair.before?.status === 'passed' && pair.after?.status === 'error');
  return {
    version: 1,
    status: regressed ? 'failed' : incomplete ? 'error' : 'passed',
    before: brief(before),
    after: brief(after),
    unchanged,
    tests,
    broken,
    fixed,
    no_verdict: having('no_verdict'),
    added: having('added'),
    removed: having('removed'),
  };
}

export function sharesVerdicts(before: RunReport, after: RunReport): boolean {
  const judged = new Set(before.cases.filter(hasVerdict).map(keyOf));
  return after.cases.some((result) => judged.has(keyOf(result)));
}
