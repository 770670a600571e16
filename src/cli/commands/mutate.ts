import type { Command } from 'commander';
import { plural, truncate } from '../../core/text.ts';
import { withEvaluator } from '../../evals/evaluator.ts';
import { type MutationReport, mutateSkill, type ReportedMutant } from '../../evals/mutation/mutate.ts';
import { planEval, requireRunnable } from '../../evals/plan.ts';
import { SkillsState } from '../../skills/state.ts';
import { addRunOptions, type RunFlags } from '../eval-options.ts';
import { addJsonOption, interruptSignal, modelOptions } from '../options.ts';
import { colors, EXIT, print, printJson } from '../output.ts';

function describe({ file, line, original, replacement }: ReportedMutant): string {
  const oneLine = (text: string): string => truncate(text.replace(/\s+/g, ' '), 110);
  const added = /^;?$/.test(replacement) ? '' : `\n  ${colors.green(`+ ${oneLine(replacement)}`)}`;
  return `${file}:${line}\n  ${colors.red(`- ${oneLine(original)}`)}${added}`;
}

function printReport({
  score,
  killed,
  survivors,
  undecided,
  cases,
  sampled_from,
  sandboxed,
}: MutationReport): void {
  if (survivors.length > 0)
    print(`${colors.bold('No case noticed these changes:')}\n\n${survivors.map(describe).join('\n')}\n`);
  if (undecided[0]) print(`${plural(undecided.length, 'mutant')} got no verdict. ${undecided[0].reason}`);
  if (cases.left_out > 0)
    print(`Left out: ${plural(cases.left_out, 'case')} that did not pass on the skill as it is.`);
  if (sampled_from) print(`These are an even sample of ${plural(sampled_from, 'mutant')}.`);
  const caught = `${plural(cases.used, 'case')} noticed ${killed} of ${plural(killed + survivors.length, 'mutant')}`;
  print(
    `${colors.bold(`Mutation score ${(Math.floor(score * 100) / 100).toFixed(2)}`)}: ${caught}${sandboxed ? ', in the sandbox' : ''}.`,
  );
}

function showProgress(done: number, total: number): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${done < total ? `${done}/${total} mutants` : ''}`);
}

async function action(name: string, flags: RunFlags & { sandbox: boolean }): Promise<void> {
  const state = new SkillsState();
  const skill = state.get(name);
  const plan = planEval(state, { targets: [skill.name] });
  requireRunnable(plan);
  const options = {
    sandbox: flags.sandbox,
    judge: flags.judge,
    signal: interruptSignal(),
    onProgress: showProgress,
  };
  const report = await withEvaluator(state, { ...modelOptions(flags), timeout: flags.timeout }, (evaluator) =>
    mutateSkill(skill, plan.cases, evaluator, options),
  );
  if (flags.json) printJson(report);
  else printReport(report);
  if (report.undecided.length > 0) process.exitCode = EXIT.incomplete;
}

export function define(command: Command): void {
  command
    .argument('<skill>')
    .option('--no-sandbox', 'run mutants unconfined, even if the skill has side effects');
  addJsonOption(addRunOptions(command, { trials: false })).action(action);
}
