import { groupBy } from '../core/collections.ts';
import { hasErrors } from '../core/errors.ts';
import { grouped, plural } from '../core/text.ts';
import type { Evaluator } from '../evals/evaluator.ts';
import type { Plan } from '../evals/plan.ts';
import { type Preview, previewPlan } from '../evals/preview.ts';
import type { RunOptions } from '../evals/run.ts';
import { clip } from '../reports/terminal/screen.ts';
import { oneLine } from '../reports/text.ts';
import { colors, columns, EXIT, note, noteProblems, print, printJson } from './output.ts';

const MAX_PROBLEMS_SHOWN = 15;
const MAX_CASES_SHOWN = 60;

function printPreview({ cases, requests, cost_usd, model }: Preview): void {
  const evalsets = groupBy(cases, (listed) => listed.evalset);
  const each = Math.floor(MAX_CASES_SHOWN / evalsets.size);
  for (const [evalset, own] of evalsets) {
    const unowned = own.every(({ skill }) => skill === null)
      ? '; it names no skill, so see --skill and --agent'
      : '';
    print(`${evalset}  ${colors.dim(plural(own.length, 'case') + unowned)}`);
    for (const { id, kind, should_trigger, input } of own.slice(0, each)) {
      const sort = kind === 'unit' ? kind : should_trigger ? 'should trigger' : 'should not trigger';
      print(clip(`  ${oneLine(id)}  ${sort}  ${oneLine(input)}`, columns));
    }
    if (each > 0 && own.length > each)
      print(colors.dim(`  … and ${own.length - each} more; --json lists all`));
  }
  const range = requests.min === requests.max ? '' : `${grouped(requests.min)} to `;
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
  noteProblems(preview.problems.slice(0, MAX_PROBLEMS_SHOWN));
  const unshown = preview.problems.length - MAX_PROBLEMS_SHOWN;
  if (unshown > 0) note(`… and ${plural(unshown, 'more problem')}; --json lists all.`);
  if (hasErrors(preview.problems)) process.exitCode = EXIT.badInput;
}
