// What the judges will be asked. It is apart from them so that a run can be estimated without loading them.
import type { Check, ConversationCase, JudgeOptions, Metric, Rubric } from '../../evalsets/case.ts';

export type RubricCheck = Extract<Check, { type: 'rubric' }>;
export type JudgedMetric = Extract<Metric, { judge: JudgeOptions }>;

/** Providers refuse large response schemas, and judges grow careless over long lists. */
export const CLAIMS_PER_REQUEST = 20;

/** The metrics' defaults are ADK's. */
const DEFAULT_SAMPLES = { rubric: 1, judged_match: 5, rubrics: 5, hallucinations: 1 };

export function samplesOf({ type, judge }: RubricCheck | JudgedMetric): number {
  return judge.samples ?? DEFAULT_SAMPLES[type];
}

/** The rubrics that a metric applies to turn `index` of `turns`. A trajectory is judged once, at its end. */
export function rubricsAt(
  metric: Extract<Metric, { type: 'rubrics' }>,
  testCase: ConversationCase,
  index: number,
  turns: number,
): Rubric[] {
  const isWhole = metric.subject === 'trajectory';
  if (isWhole && index < turns - 1) return [];
  const ofTurns = (isWhole ? testCase.turns : [testCase.turns[index]]).flatMap((turn) => turn?.rubrics ?? []);
  const ofCase = [...testCase.rubrics, ...ofTurns].filter(({ subject }) => subject === metric.subject);
  return [...metric.rubrics, ...ofCase];
}

export function checkRequests(check: RubricCheck): number {
  return Math.ceil(check.rubrics.length / CLAIMS_PER_REQUEST) * samplesOf(check);
}

export function metricRequests(metric: JudgedMetric, testCase: ConversationCase, turns: number): number {
  let requests = 0;
  for (let index = 0; index < turns; index++) {
    if (metric.type === 'rubrics') {
      requests += Math.ceil(rubricsAt(metric, testCase, index, turns).length / CLAIMS_PER_REQUEST);
    } else if (metric.type === 'hallucinations' || testCase.turns[index]?.reference !== undefined) requests++;
  }
  return requests * samplesOf(metric);
}
