import type { Command } from 'commander';
import { demote } from '../../promotion/promote.ts';
import { addJsonOption } from '../options.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  addJsonOption(command.argument('<skill...>')).action(
    async (names: string[], { json }: { json?: boolean }) => {
      const demoted = await demote(names);
      if (json) printJson({ version: 1, demoted });
      else if (demoted.length === 0) print(`Nothing to do: no tier is held by ${names.join(', ')}.`);
      else for (const name of demoted) print(`${name} is back at tier 0, and no longer mounted.`);
    },
  );
}
