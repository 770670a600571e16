import { type Command, Option } from 'commander';
import { runJournalled } from '../../evals/evaluate.ts';
import { type Evaluator, withEvaluator } from '../../evals/evaluator.ts';
import { type Plan, planEval, type Selection } from '../../evals/plan.ts';
import type { Reporter } from '../../evals/results.ts';
import type { RunOptions } from '../../evals/run.ts';
import { createReporters } from '../../reports/reporters.ts';
import { SkillsState } from '../../skills/state.ts';
import {
  addRunOptions,
  evaluatorOptions,
  exitCodeOf,
  parseShard,
  type RunFlags,
  rerunFlags,
} from '../eval-options.ts';
import { addJsonOption, collect, interruptSignal, wholeNumber } from '../options.ts';
import { stdout } from '../output.ts';

interface Flags
  extends RunFlags,
    Pick<Selection, 'filter' | 'kind' | 'skill'>,
    Pick<RunOptions, 'repeat' | 'baseline' | 'listingBudget' | 'shard'> {
  agent?: string;
  dryRun?: boolean;
  watch?: boolean;
  changed?: string;
  reporter?: string[];
  config_file_path?: string;
  print_detailed_results?: boolean;
}

async function action(targets: string[], flags: Flags, command: Command): Promise<void> {
  const { filter, kind, skill, trials, repeat, judge, baseline, listingBudget, shard, changed } = flags;
  const selection = {
    targets,
    filter,
    kind,
    skill,
    configFile: flags.config_file_path,
    forAgent: flags.agent !== undefined,
  };
  const signal = interruptSignal();
  const options = {
    trials,
    repeat,
    judge,
    baseline,
    listingBudget,
    shard,
    signal,
    rerunFlags: rerunFlags(command),
  };
  const state = new SkillsState();
  const reporters: Reporter[] = [];
  const settings = evaluatorOptions(flags, reporters);

  async function run(plan: Plan, evaluator: Evaluator): Promise<void> {
    const shown = { json: Boolean(flags.json), detailed: Boolean(flags.print_detailed_results) };
    reporters.splice(0, reporters.length, ...(await createReporters(flags.reporter ?? [], shown)));
    reporters.push({
      onEnd() {
        stdout.hasDocument = true;
      },
    });
    const agent =
      flags.agent === undefined
        ? undefined
        : await (await import('../eval-agent.ts')).openTarget(flags.agent, flags, evaluator);
    try {
      process.exitCode = exitCodeOf(
        await runJournalled(plan, evaluator, { ...options, target: agent?.target, reporters }),
      );
    } finally {
      await agent?.close?.();
    }
  }

  if (flags.watch)
    return (await import('../watch.ts')).watch(state, { selection, evaluator: settings, signal }, run);
  await withEvaluator(state, settings, async (evaluator) => {
    let plan = planEval(state, selection);
    if (changed !== undefined)
      plan = await (await import('../../evals/changed.ts')).narrowToChanged(plan, evaluator, changed);
    if (flags.dryRun) await (await import('../dry-run.ts')).showDryRun(plan, evaluator, options, flags.json);
    else await run(plan, evaluator);
  });
}

export function define(command: Command): void {
  command
    .argument('[skill|path...]', 'skills, folders, evalset files or file:case1,case2 (default: every skill)')
    .optionsGroup('Choosing cases:')
    .option('--filter <text>', 'cases whose id holds this text or, if none does, whose input does')
    .addOption(new Option('--kind <kind>', 'one kind of case').choices(['unit', 'trigger']))
    .option('--changed <git ref>', 'only what was touched since this commit')
    .addOption(
      new Option('--watch', 'keep running, and rerun what an edit touches').conflicts([
        'json',
        'dryRun',
        'changed',
        'shard',
      ]),
    )
    .option('--shard <i/n>', 'one part of the run; edd report merges the parts', parseShard)
    .optionsGroup('Running:')
    .option('--dry-run', 'list the cases and estimate their cost, with no model')
    .option('--skill <name>', 'the skill that files named by path are about')
    .option('--agent <name|url>', "talk to one of agents/, or to an agent behind ADK's API server")
    .option('--config_file_path <file>', 'a config for every evalset, in place of their own')
    .addOption(
      new Option('--repeat <k>', 'run each model case k times; all must pass')
        .argParser(wholeNumber(1, 100))
        .conflicts('trials'),
    )
    .addOption(new Option('--baseline', 'also run each conversation without its skill').conflicts('agent'))
    .option('--listing-budget <chars>', 'cut the catalogue as a client would', wholeNumber(1));
  addJsonOption(addRunOptions(command).optionsGroup('Output:'))
    .option('--reporter <name[=file]>', 'junit, markdown, github, html or json; may be repeated', collect)
    .option('--print_detailed_results', 'show passed cases too')
    .action(action);
}
