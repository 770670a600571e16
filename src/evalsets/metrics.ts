import type { ConversationCase, Metric, Rubric } from './case.ts';
import type { EvalConfig } from './config.ts';

/** The rubrics of a case and of its turns. */
export function rubricsIn({ rubrics, turns }: ConversationCase): Rubric[] {
  return [...rubrics, ...turns.flatMap((turn) => turn.rubrics ?? [])];
}

/** Whether the case gives the metric anything to score. */
function applies(metric: Metric, testCase: ConversationCase): boolean {
  switch (metric.type) {
    case 'trajectory':
      return testCase.turns.some((turn) => turn.expectedCalls);
    case 'response_match':
    case 'judged_match':
      return testCase.turns.some((turn) => turn.reference !== undefined);
    case 'rubrics':
      return (
        metric.rubrics.length > 0 || rubricsIn(testCase).some(({ subject }) => subject === metric.subject)
      );
    default:
      return true;
  }
}

/** Gives a case the metrics that can score it. Returns whether it now has anything that can fail. */
export function applyMetrics(
  testCase: ConversationCase,
  metrics: readonly Metric[],
  config: EvalConfig,
): boolean {
  testCase.metrics = metrics.filter((metric) => applies(metric, testCase));
  if (config.problems[0]) testCase.unrunnable ??= config.problems[0].message;
  return (
    testCase.metrics.some((metric) => metric.threshold > 0) ||
    testCase.checks.length > 0 ||
    testCase.turns.some((turn) => turn.checks.length > 0)
  );
}
