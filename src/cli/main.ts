import { CommanderError } from 'commander';
import { createProgram } from './program.ts';

// `edd list | head` closes the pipe early, which is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

async function main(words: string[]): Promise<void> {
  const argv = words.length === 0 || words[0] === 'help' ? [...words.slice(1), '--help'] : words;
  try {
    const program = await createProgram((name) => name === argv[0]);
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    (await import('./failure.ts')).reportFailure(error, argv.includes('--json'));
  }
}

void main(process.argv.slice(2));
