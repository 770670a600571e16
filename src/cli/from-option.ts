import { type Command, Option } from 'commander';
import { EddError } from '../core/errors.ts';
import { addRunOptions, type RunFlags } from './eval-options.ts';
import { wholeNumber } from './options.ts';

/** What `addFromOptions` parses. */
export interface FromFlags extends RunFlags {
  from?: string;
  repairs?: number;
  yes?: boolean;
}

/** Adds `--from` and the flags that mean something only with it. The command's other flags conflict with it. */
export function addFromOptions(command: Command, from: Option, ...more: Option[]): Command {
  const own = command.options.map((option) => option.attributeName());
  const repairs = new Option('--repairs <n>', 'times that the model may mend a failing draft (default: 3)');
  for (const option of [from.conflicts(own), ...more, repairs.argParser(wholeNumber(0, 20))])
    command.addOption(option);
  const dependent = addRunOptions(command).options.slice(own.length + 1);
  return command.hook('preAction', () => {
    const stray = dependent.find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
    if (stray && command.getOptionValue('from') === undefined)
      throw new EddError('USAGE', `${stray.long} applies only with --from.`);
  });
}
