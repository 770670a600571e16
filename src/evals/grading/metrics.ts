import type { ConversationCase, Metric, Turn } from '../../evalsets/case.ts';
import type { Outcome, TurnOutcome } from '../target.ts';
import { applyCheck } from './checks.ts';
import { cannotGrade } from './context.ts';
import { describeScore, type Finding } from './finding.ts';

/** One of the scores that a metric is the mean of. `turn` counts from 0. */
export type Mark = Omit<Finding, 'passed'> & { turn: number };

const SHOWN_MARKS = 3;

const NEEDS: Record<Exclude<Metric['type'], 'custom'>, string> = {
  trajectory: 'expected tool calls',
  response_match: 'a reference reply',
  judged_match: 'a reference reply',
  rubrics: 'a rubric of its type',
  hallucinations: 'a reply with words in it',
};

/** A metric's verdict: the mean of its marks, explained by the lowest. */
export function meanOf(metric: Exclude<Metric, { type: 'custom' }>, marks: Mark[], turns: number): Finding {
  if (marks.length === 0) {
    throw cannotGrade(
      'METRIC_UNSCORED',
      `${metric.name} scored nothing: no turn has ${NEEDS[metric.type]}.`,
      {
        hint: "Give the case what the metric needs, or take the metric out of the evalset's config.",
      },
    );
  }
  const score = marks.reduce((sum, mark) => sum + mark.score, 0) / marks.length;
  const passed = score >= metric.threshold;
  const lowest = marks.filter((mark) => mark.score < 1).sort((a, b) => a.score - b.score);
  const reasons = lowest
    .slice(0, SHOWN_MARKS)
    .map(({ turn, detail }) => (turns > 1 && detail ? `Turn ${turn + 1}: ${detail}` : detail));
  const detail = [describeScore(score, metric.threshold), ...reasons].join(' ').trim();
  if (passed) return { passed, score, detail };
  return { passed, score, detail, expected: lowest[0]?.expected, actual: lowest[0]?.actual };
}

type PlainMetric = Extract<Metric, { type: 'trajectory' | 'response_match' }>;

function markTurn(
  metric: PlainMetric,
  { expectedCalls: calls, reference }: Turn,
  turn: TurnOutcome,
): Finding | Promise<Finding> | undefined {
  const outcome = { output: turn.reply, state: {}, turns: [turn] };
  if (metric.type === 'trajectory') return calls && applyCheck({ ...metric, type: 'tools', calls }, outcome);
  if (reference === undefined) return undefined;
  return applyCheck({ ...metric, type: 'rouge', variant: 'rouge1', reference }, outcome);
}

/** Scores a metric that needs no model, on each turn that says what it expects. */
export async function scoreMetric(
  metric: PlainMetric,
  testCase: ConversationCase,
  { turns }: Outcome,
): Promise<Finding> {
  const marks: Mark[] = [];
  for (const [index, turn] of turns.entries()) {
    const planned = testCase.turns[index];
    const found = planned && (await markTurn(metric, planned, turn));
    if (found) marks.push({ ...found, turn: index, detail: found.passed ? '' : found.detail });
  }
  return meanOf(metric, marks, turns.length);
}
