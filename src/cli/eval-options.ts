import { type Command, InvalidArgumentError } from 'commander';
import { hasErrors } from '../core/errors.ts';
import type { EvaluatorOptions } from '../evals/evaluator.ts';
import type { Reporter, RunReport } from '../evals/results.ts';
import { addModelOptions, type ModelFlags, modelOptions, positiveNumber, wholeNumber } from './options.ts';
import { EXIT } from './output.ts';

/** What `addRunOptions` parses. */
export interface RunFlags extends ModelFlags {
  trials?: number;
  judge?: string;
  timeout?: number;
  json?: boolean;
}

/** The flags of every command that runs evalsets. */
export function addRunOptions(command: Command, { trials = true } = {}): Command {
  if (trials)
    command.option(
      '--trials <n>',
      'trials of each trigger query; a majority decides (default: 3)',
      wholeNumber(1, 100),
    );
  command
    .option(
      '--timeout <seconds>',
      "how long a skill's code may run for one call (default: 30)",
      positiveNumber,
    )
    .option('--judge <id>', 'the model that judges (default: the model under test)');
  return addModelOptions(command);
}

/** Notices go through the reporters, which know how to print around live progress. */
export function evaluatorOptions(flags: RunFlags, reporters: readonly Reporter[]): EvaluatorOptions {
  const onNotice = (message: string): void => {
    for (const reporter of reporters) reporter.onNotice?.(message);
  };
  return { ...modelOptions(flags), timeout: flags.timeout, onNotice };
}

export function parseShard(text: string): { index: number; count: number } {
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.map(Number) ?? [];
  if (index < 1 || index > count)
    throw new InvalidArgumentError('Expected i/n, such as 1/4, with i from 1 to n.');
  return { index, count };
}

/** The flags, among those given, that change a case's verdict. */
export function rerunFlags(command: Command): string[] {
  const deciding = [
    'model',
    'judge',
    'trials',
    'repeat',
    'baseline',
    'timeout',
    'skill',
    'agent',
    'listingBudget',
    'config_file_path',
  ];
  return command.options.flatMap((option) => {
    const value = command.getOptionValue(option.attributeName());
    if (value === undefined || !deciding.includes(option.attributeName())) return [];
    return option.isBoolean() ? [option.long as string] : [option.long as string, String(value)];
  });
}

export function exitCodeOf(report: RunReport): number {
  if (report.interrupted) return EXIT.interrupted;
  if (report.status === 'failed') return EXIT.failed;
  if (hasErrors(report.problems)) return EXIT.badInput;
  return report.status === 'passed' ? EXIT.passed : EXIT.incomplete;
}
