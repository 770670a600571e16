import type { Command } from 'commander';
import { EddError } from '../../core/errors.ts';
import { chosenModelId, OFFLINE } from '../../models/ids.ts';
import { promote } from '../../promotion/promote.ts';
import type { Promotion, PromotionReport } from '../../promotion/promote-skills.ts';
import { terminalReporter } from '../../reports/terminal/reporter.ts';
import { SkillsState } from '../../skills/state.ts';
import { addRunOptions, evaluatorOptions, type RunFlags, rerunFlags } from '../eval-options.ts';
import { addJsonOption, interruptSignal, wholeNumber } from '../options.ts';
import { colors, EXIT, note, print, printJson } from '../output.ts';

interface Flags extends RunFlags {
  all?: boolean;
  tier?: number;
  yes?: boolean;
  sandbox: boolean;
}

function describe({ name, status, tier, provisional, reasons }: Promotion): string {
  const headline = {
    promoted: `${colors.green('✓')} ${name} is mounted at tier ${tier}${provisional ? ', provisional: no model has tested it' : ''}.`,
    kept: `${colors.green('✓')} ${name} keeps tier ${tier}: a model's evidence is never replaced offline.`,
    refused: `${colors.red('✗')} ${name} was not promoted.`,
    error: `${colors.yellow('!')} ${name} was not promoted: a gate could not be decided.`,
  }[status];
  const lines = reasons.flatMap(({ message, hint }) => [
    `    ${message}`,
    ...(hint ? [colors.dim(`    ${hint}`)] : []),
  ]);
  return [headline, ...lines].join('\n');
}

function summarize({ skills, renewed }: PromotionReport): string {
  const neighbours =
    renewed.length > 0
      ? [`The triggers of ${renewed.join(', ')} still pass, and their evidence is renewed.`]
      : [];
  return [...skills.map(describe), ...neighbours].join('\n');
}

async function action(names: string[], flags: Flags, command: Command): Promise<void> {
  if (names.length > 0 === Boolean(flags.all))
    throw new EddError('USAGE', 'Name the skills to promote, or give --all.');
  const state = new SkillsState();
  const { project } = state;
  const { tier, yes, sandbox, trials, judge, json } = flags;
  const reporters = [
    terminalReporter(json ? process.stderr : process.stdout, { root: project.root, detailed: false }),
  ];
  const report = await promote(flags.all ? state.list().map(({ name }) => name) : names, {
    ...evaluatorOptions(flags, reporters),
    ...{ state, tier, yes, sandbox, trials, judge, reporters },
    rerunFlags: rerunFlags(command),
    signal: interruptSignal(),
  });

  if (json) printJson(report);
  (json ? note : print)(summarize(report));
  const configured = chosenModelId(project);
  if (
    report.skills.some(({ status }) => status === 'promoted') &&
    ![OFFLINE, report.model].includes(configured) &&
    report.model !== OFFLINE
  ) {
    note(
      `This project's model is ${configured}, so edd check will fail until "model" in edd.config.json is ${report.model}.`,
    );
  }
  process.exitCode = { passed: EXIT.passed, failed: EXIT.failed, error: EXIT.incomplete }[report.status];
}

export function define(command: Command): void {
  command
    .argument('[skill...]', 'skills to judge together')
    .option('--all', 'every skill')
    .option('--tier <n>', '1, 2 or 3 (default: 1, or the tier that it last earned)', wholeNumber(1, 3))
    .option('--yes', 'consent to tier 3')
    .option('--no-sandbox', "run tier 2's mutants unconfined, even if the skill has side effects");
  addJsonOption(addRunOptions(command)).action(action);
}
