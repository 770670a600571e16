import type { Command } from 'commander';
import { createProgram } from '../src/cli/program.ts';

const INTRODUCTION = `# Command reference

This page is generated from the commands' own help, by \`npm run docs\`.

Exit codes: 0 passed; 1 an evalset or gate failed; 2 bad usage or input; 3 incomplete; 130 interrupted.
`;

/** Every command that help shows, subcommands included. */
export async function allCommands(): Promise<Command[]> {
  const under = (parent: Command): Command[] =>
    parent
      .createHelp()
      .visibleCommands(parent)
      .filter((command) => command.name() !== 'help')
      .flatMap((command) => [command, ...under(command)]);
  return under(await createProgram(() => true));
}

export function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

export async function cliReference(): Promise<string> {
  const sections = (await allCommands()).map((command) => {
    const help = command.helpOption(false).configureHelp({ helpWidth: 110 }).helpInformation();
    return `## ${fullName(command)}\n\n\`\`\`text\n${help.trimEnd()}\n\`\`\`\n`;
  });
  return [INTRODUCTION, ...sections].join('\n');
}
