import { describe, type TestContext, test } from 'vitest';
import { groupBy } from './core/collections.ts';
import { fromProblem } from './core/errors.ts';
import { locatedMessage } from './core/places.ts';
import { redact } from './core/secrets.ts';
import { type EvaluateOptions, runJournalled } from './evals/evaluate.ts';
import { withEvaluator } from './evals/evaluator.ts';
import { type PlannedCase, planEval, requireRunnable } from './evals/plan.ts';
import type { CaseResult, CaseStatus } from './evals/results.ts';
import { evalsetKey } from './evals/summary.ts';
import { SkillsState } from './skills/state.ts';

export interface TestEvalsetsOptions extends Omit<EvaluateOptions, 'shard'> {
  /** A folder of the project. By default, the current one. */
  root?: string;
}

function conclude(result: CaseResult, evalset: CaseStatus | undefined, { skip }: TestContext): void {
  const { status, reason, checks } = result;
  if (status === 'skipped') skip(reason?.message);
  if (status === 'error')
    throw new Error(redact(`No verdict: ${reason?.message} ${reason?.hint ?? ''}`.trim()));
  if (status !== 'failed') return;
  const failed = checks.filter(({ passed }) => !passed);
  const message = redact(failed.map(({ name, detail }) => `${name}: ${detail}`).join('\n'));
  if (evalset !== 'failed') skip(`Failed, within the evalset's threshold. ${message}`);
  const { expected, actual } = failed[0] ?? {};
  throw Object.assign(
    new Error(message),
    expected !== undefined && { expected: redact(expected), actual: redact(actual ?? '') },
  );
}

/**
 * Declares a vitest test for each case. The cases that vitest selects run together, as one `edd eval`.
 *
 * ```ts
 * import { testEvalsets } from 'edd-agent-tools/vitest';
 *
 * testEvalsets({ targets: ['slugify'], kind: 'unit' });
 * ```
 */
export function testEvalsets(options: TestEvalsetsOptions = {}): void {
  const state = new SkillsState(options.root);
  const plan = planEval(state, options);
  requireRunnable(plan);
  for (const problem of plan.problems.filter(({ severity }) => severity === 'error')) {
    test(locatedMessage(problem), () => Promise.reject(fromProblem(problem)));
  }
  const evalsets = [...groupBy(plan.cases, evalsetKey).values()];

  async function runSelected({
    task,
  }: TestContext): Promise<Map<PlannedCase, [CaseResult, CaseStatus | undefined]>> {
    const suites = task.suite?.suite?.tasks ?? [];
    const cases = evalsets.flatMap((own, index) => {
      const suite = suites[index];
      return own.filter((_, position) => suite?.type === 'suite' && suite.tasks[position]?.mode !== 'skip');
    });
    const report = await withEvaluator(state, options, (evaluator) =>
      runJournalled({ ...plan, cases }, evaluator, options),
    );
    const statuses = new Map(report.evalsets.map((evalset) => [evalsetKey(evalset), evalset.status]));
    if (report.interrupted) throw new Error('The run was interrupted.');
    return new Map(
      report.cases.map((result, index) => [
        cases[index] as PlannedCase,
        [result, statuses.get(evalsetKey(result))],
      ]),
    );
  }

  let run: ReturnType<typeof runSelected> | undefined;
  describe('edd', () => {
    for (const cases of evalsets) {
      const { skill, evalset, kind } = cases[0] as PlannedCase;
      describe(`${skill ?? evalset} ${kind} (${evalset})`, () => {
        for (const planned of cases) {
          // edd has time limits of its own, and the first test waits for the whole run.
          test(planned.testCase.id, { timeout: 0 }, async (context) => {
            run ??= runSelected(context);
            const [result, status] = (await run).get(planned) as [CaseResult, CaseStatus];
            conclude(result, status, context);
          });
        }
      });
    }
  });
}
