import type { SkillsState } from '../skills/state.ts';
import { type Evaluator, type EvaluatorOptions, withEvaluator } from './evaluator.ts';
import { journalReporter } from './journal.ts';
import { type Plan, planEval, type Selection } from './plan.ts';
import type { RunReport } from './results.ts';
import { type RunOptions, runPlan } from './run.ts';

export type EvaluateOptions = Selection & EvaluatorOptions & RunOptions;

/** Runs a plan and keeps its journal. */
export function runJournalled(plan: Plan, evaluator: Evaluator, options: RunOptions): Promise<RunReport> {
  const reporters = [journalReporter(evaluator.state.project), ...(options.reporters ?? [])];
  return runPlan(plan, evaluator, { ...options, reporters });
}

/** Plans, runs and journals. */
export function evaluate(state: SkillsState, options: EvaluateOptions = {}): Promise<RunReport> {
  return withEvaluator(state, options, (evaluator) =>
    runJournalled(planEval(state, options), evaluator, options),
  );
}
