import { portablePath } from '../core/paths.ts';
import { colors, print } from './output.ts';

/** Paths as seen from the current folder. */
export function shownPaths(files: readonly string[]): string[] {
  return files.map((file) => portablePath(process.cwd(), file));
}

export function printWritten(files: readonly string[]): void {
  for (const file of shownPaths(files)) print(`${colors.green('wrote')} ${file}`);
}

export function printNextSteps(steps: readonly string[]): void {
  print(`\nNext:\n${steps.map((step) => `  ${step}`).join('\n')}`);
}
