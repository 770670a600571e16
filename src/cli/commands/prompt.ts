import type { Command } from 'commander';
import { LibraryDocumentationReader } from '../../skills/documentation.ts';
import { addJsonOption } from '../options.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  addJsonOption(command).action(({ json }: { json?: boolean }) => {
    const prompt = new LibraryDocumentationReader().toPrompt();
    if (json) printJson({ version: 1, prompt });
    else print(prompt);
  });
}
