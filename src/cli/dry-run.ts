import { groupBy } from '../core/collections.ts';
import { hasErrors } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import type { Evaluator } from '../evals/evaluator.ts';
import type { Plan } from '../evals/plan.ts';
import { type Preview, previewPlan } from '../evals/preview.ts';
import type { RunOptions } from '../evals/run.ts';
import { colors, EXIT, noteProblems, print, printJson } from './output.ts';

const MAX_IDS_SHOWN = 20;

function printPreview({ cases, requests, cost_usd, model }: Preview): void {
  for (const [evalset, own] of groupBy(cases, (listed) => listed.evalset)) {
    print(`${evalset}  ${colors.dim(plural(own.length, 'case'))}`);
    for (const { id, kind, should_trigger } of own.slice(0, MAX_IDS_SHOWN)) {
      print(
        `  ${id}  ${colors.dim(kind === 'unit' ? kind : should_trigger ? 'should trigger' : 'should not trigger')}`,
      );
    }
    if (own.length > MAX_IDS_SHOWN)
      print(colors.dim(`  and ${own.length - MAX_IDS_SHOWN} more; --json lists all`));
  }
  const range = requests.min === requests.max ? '' : `${requests.min.toLocaleString('en')} to `;
  const cost =
    cost_usd === null ? 'at an unknown price' : `up to about $${cost_usd.toFixed(cost_usd < 0.1 ? 3 : 2)}`;
  const asks =
    requests.max === 0
      ? 'no model request'
      : `${range}${plural(requests.max, 'request')} to ${model}, ${cost}`;
  print(`\n${plural(cases.length, 'case')} would make ${asks}.`);
}

export async function showDryRun(
  plan: Plan,
  evaluator: Evaluator,
  options: RunOptions,
  json?: boolean,
): Promise<void> {
  const preview = await previewPlan(plan, evaluator, options);
  if (json) printJson(preview);
  else printPreview(preview);
  noteProblems(preview.problems);
  if (hasErrors(preview.problems)) process.exitCode = EXIT.badInput;
}
