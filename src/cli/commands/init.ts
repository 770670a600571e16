import type { Command } from 'commander';
import { initProject, STARTER_NAME } from '../../authoring/scaffold/init.ts';
import { portablePath } from '../../core/paths.ts';
import { loadProject } from '../../core/project.ts';
import { shellQuote } from '../../core/text.ts';
import { addJsonOption } from '../options.ts';
import { print, printJson } from '../output.ts';
import { printNextSteps, printWritten, shownPaths } from '../written.ts';

const NEXT_STEPS = [
  `edd run ${STARTER_NAME} --text "Hello World"`,
  'edd eval --model offline     # needs no key',
  'edd eval                     # with GEMINI_API_KEY in .env, also tests when the skill fires',
  `edd promote ${STARTER_NAME}`,
  'edd new my-skill --param text:string',
];

async function init(named: string | undefined, { json }: { json?: boolean }): Promise<void> {
  // Like every other command, it means the project around the current folder, unless it is given one.
  const folder = named ?? portablePath(process.cwd(), loadProject().root);
  const { root, files } = await initProject(folder);
  if (json) return printJson({ version: 1, root, files: shownPaths(files) });
  if (files.length === 0) print('This is an edd project already. Nothing was changed.');
  printWritten(files);
  printNextSteps(folder === '.' ? NEXT_STEPS : [`cd ${shellQuote(folder)}`, ...NEXT_STEPS]);
}

export function define(command: Command): void {
  addJsonOption(
    command.argument('[folder]', 'where to make it (default: here, or the project that this folder is in)'),
  ).action(init);
}
