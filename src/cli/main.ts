import { Command, CommanderError } from 'commander';
import { VERSION } from '../core/package.ts';
import { COMMANDS } from './command-table.ts';

/** Each file in commands/ exports this: it adds its arguments, options and action. */
type Define = (command: Command) => void | Promise<void>;

async function createProgram(argv: readonly string[]): Promise<Command> {
  const program = new Command('edd')
    .description('The test runner and release gate for AI agent skills.')
    .version(VERSION)
    .exitOverride()
    .enablePositionalOptions()
    .helpCommand(false);
  for (const [group, commands] of Object.entries(COMMANDS)) {
    for (const [name, summary] of Object.entries(commands)) {
      const command = program.command(name).description(summary).helpGroup(`${group}:`);
      if (name !== argv[0]) continue;
      const { define }: { define: Define } = await import(`./commands/${name}.ts`);
      await define(command);
    }
  }
  return program;
}

// `edd list | head` closes the pipe early, which is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

async function main(words: string[]): Promise<void> {
  const argv = words.length === 0 || words[0] === 'help' ? [...words.slice(1), '--help'] : words;
  try {
    await (await createProgram(argv)).parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    (await import('./failure.ts')).reportFailure(error, argv.includes('--json'));
  }
}

void main(process.argv.slice(2));
