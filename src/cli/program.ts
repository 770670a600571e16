import { Command } from 'commander';
import { VERSION } from '../core/package.ts';
import { COMMANDS } from './command-table.ts';

/** Each file in commands/ exports this: it adds its arguments, options and action. */
type Define = (command: Command) => void | Promise<void>;

/** The command line. Only the commands that `isNeeded` are loaded; the others are just listed. */
export async function createProgram(isNeeded: (name: string) => boolean): Promise<Command> {
  const program = new Command('edd')
    .description('The test runner and release gate for AI agent skills.')
    .version(VERSION)
    .exitOverride()
    .enablePositionalOptions()
    .helpCommand(false);
  for (const [group, commands] of Object.entries(COMMANDS)) {
    for (const [name, summary] of Object.entries(commands)) {
      const command = program.command(name).description(summary).helpGroup(`${group}:`);
      if (!isNeeded(name)) continue;
      const { define }: { define: Define } = await import(`./commands/${name}.ts`);
      await define(command);
    }
  }
  return program;
}
