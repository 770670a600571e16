import type { ConversationCase, Metric } from './case.ts';
import type { Criteria } from './criteria.ts';

/** Whether the case gives the metric anything to score. */
function applies(metric: Metric, { turns, rubrics }: ConversationCase): boolean {
  switch (metric.type) {
    case 'trajectory':
      return turns.some((turn) => turn.expectedCalls);
    case 'response_match':
    case 'judged_match':
      return turns.some((turn) => turn.reference !== undefined);
    case 'rubrics':
      return [...metric.rubrics, ...rubrics, ...turns.flatMap((turn) => turn.rubrics ?? [])].some(
        (rubric) => rubric.subject === metric.subject,
      );
    default:
      return true;
  }
}

/** Gives a case the metrics that can score it. Returns whether it now has anything that can fail. */
export function applyMetrics(testCase: ConversationCase, criteria: Criteria | undefined): boolean {
  testCase.metrics = criteria?.metrics.filter((metric) => applies(metric, testCase)) ?? [];
  if (criteria?.problems[0]) testCase.unrunnable ??= criteria.problems[0].message;
  return (
    testCase.metrics.some((metric) => metric.threshold > 0) ||
    testCase.checks.length > 0 ||
    testCase.turns.some((turn) => turn.checks.length > 0)
  );
}
