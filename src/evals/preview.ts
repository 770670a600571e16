import { listSkills } from '../agents/catalogue.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import { truncate } from '../core/text.ts';
import type { CaseKind } from '../evalsets/case.ts';
import { type Estimate, estimateRun, pastDefaultCap } from './estimate.ts';
import type { Evaluator } from './evaluator.ts';
import { findObstacles } from './obstacles.ts';
import { inputOf, type Plan, requireRunnable, shardCases } from './plan.ts';
import type { RunOptions } from './run.ts';

/** What `--dry-run` shows. */
export interface Preview extends Estimate {
  version: 1;
  model: string;
  cases: {
    skill: string | null;
    evalset: string;
    id: string;
    kind: CaseKind;
    input: string;
    should_trigger?: boolean;
  }[];
  problems: Problem[];
}

const MAX_INPUT_SHOWN = 200;

/** Lists a plan's cases and estimates their cost. It calls no model and needs no key. */
export async function previewPlan(plan: Plan, evaluator: Evaluator, options: RunOptions): Promise<Preview> {
  if (plan.unreadable.length + plan.problems.length === 0) requireRunnable(plan);
  const { cases } = options.shard ? shardCases(plan.cases, options.shard) : plan;
  const catalogue = await listSkills(plan.skills, evaluator.runner);
  const estimate = await estimateRun(cases, catalogue, evaluator, options);
  const warning = pastDefaultCap(estimate, evaluator);
  const tested = new Set(cases.map(({ skill }) => skill));
  // A file can be looked at where its skill or agent is not at hand.
  const obstacles = [...new Set(findObstacles(plan, true).values())].filter(
    ({ code }) => code !== 'UNKNOWN_SKILL',
  );
  return {
    version: 1,
    model: evaluator.models.id,
    cases: cases.map(({ skill, evalset, kind, testCase }) => ({
      skill,
      evalset,
      id: testCase.id,
      kind,
      input: truncate(inputOf(testCase), MAX_INPUT_SHOWN),
      should_trigger: testCase.type === 'trigger' ? testCase.shouldTrigger : undefined,
    })),
    ...estimate,
    problems: [
      ...plan.unreadable,
      ...plan.problems,
      ...obstacles,
      ...catalogue.flatMap(({ name, broken }) => (broken && tested.has(name) ? [toProblem(broken)] : [])),
      ...(warning ? [{ severity: 'warning', code: 'PAST_CAP', message: warning } as const] : []),
    ],
  };
}
