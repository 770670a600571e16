import type { Command } from 'commander';
import { DEFAULT_ROUNDS, type OptimizeOptions, optimize } from '../../authoring/optimize/optimize.ts';
import { SkillsState } from '../../skills/state.ts';
import { describeOptimization, describeRound } from '../optimization.ts';
import {
  addJsonOption,
  addModelOptions,
  interruptSignal,
  type ModelFlags,
  modelOptions,
  wholeNumber,
} from '../options.ts';
import { EXIT, note, noteProblems, print, printJson } from '../output.ts';
import { shownPaths } from '../written.ts';

type Flags = ModelFlags &
  Pick<OptimizeOptions, 'rounds' | 'seed' | 'trials' | 'ablation' | 'write'> & { json?: boolean };

async function action(name: string, flags: Flags): Promise<void> {
  const { rounds, seed, trials, ablation, write } = flags;
  const result = await optimize(new SkillsState(), name, {
    ...modelOptions(flags),
    ...{ rounds, seed, trials, ablation, write },
    signal: interruptSignal(),
    onRound: (round) => note(describeRound(round)),
  });
  const shown = { ...result, written: shownPaths(result.written) };
  if (flags.json) printJson(shown);
  else print(describeOptimization(shown));
  noteProblems(result.problems);
  if (result.status === 'error') process.exitCode = EXIT.incomplete;
}

export function define(command: Command): void {
  command
    .argument('<skill>', 'the skill whose description to improve')
    .option('--write', 'save the new description, unless it does worse on the untouched queries')
    .option(
      '--rounds <n>',
      `rewrites to try; 0 only explains stolen queries (default: ${DEFAULT_ROUNDS})`,
      wholeNumber(0, 20),
    )
    .option('--seed <n>', 'deals the queries into other splits (default: 0)', wholeNumber(0))
    .option('--trials <n>', 'trials of each query; a majority decides (default: 3)', wholeNumber(1, 100))
    .option('--no-ablation', 'do not look for the phrase behind each stolen query');
  addJsonOption(addModelOptions(command)).action(action);
}
