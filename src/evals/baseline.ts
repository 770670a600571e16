import { type Check, type ConversationCase, SKILL_USED } from '../evalsets/case.ts';
import type { BaselineResult, CaseResult } from './results.ts';
import { rateOf } from './verdict.ts';

function aboutTheResult(checks: readonly Check[]): Check[] {
  return checks.flatMap((check): Check[] => {
    if (check.type !== 'rubric') return check.type === 'tools' ? [] : [check];
    const rubrics = check.rubrics.filter(({ id }) => id !== SKILL_USED);
    return rubrics.length > 0 ? [{ ...check, rubrics }] : [];
  });
}

/** A case without the checks that the skill was used. A baseline could never pass those, which would be no gain. */
export function withoutRouting(testCase: ConversationCase): ConversationCase {
  return {
    ...testCase,
    checks: aboutTheResult(testCase.checks),
    turns: testCase.turns.map((turn) => ({ ...turn, checks: aboutTheResult(turn.checks) })),
    metrics: testCase.metrics.filter(({ type }) => type !== 'trajectory'),
  };
}

/** Compares the two arms over the cases that have a verdict in both. */
export function baselineOf(skill: string, cases: readonly CaseResult[]): BaselineResult[] {
  const judged = (status: string): boolean => status === 'passed' || status === 'failed';
  const pairs = cases.flatMap((result) =>
    result.baseline && judged(result.status) && judged(result.baseline.status)
      ? [{ result, bare: result.baseline }]
      : [],
  );
  const withSkill = rateOf(pairs.map(({ result }) => result));
  const withoutSkill = rateOf(pairs.map(({ bare }) => bare));
  if (!withSkill || !withoutSkill) return [];
  const passEitherWay = pairs.flatMap(({ result, bare }) =>
    result.checks
      .filter(
        (check) => check.passed && bare.checks.some(({ name, passed }) => name === check.name && passed),
      )
      .map((check) => ({ evalset: result.evalset, id: result.id, check: check.name })),
  );
  return [{ skill, with_skill: withSkill, without_skill: withoutSkill, pass_either_way: passEitherWay }];
}
