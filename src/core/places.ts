import { isAbsolute } from 'node:path';
import type { Place } from './errors.ts';
import { portablePath } from './paths.ts';

/** `file:line` as seen from the current folder, the form that terminals and editors link. */
export function formatPlace({ file, line }: Place): string {
  if (!file) return '';
  return (isAbsolute(file) ? portablePath(process.cwd(), file) : file) + (line ? `:${line}` : '');
}

/** A problem or error in one line: where, then what. */
export function locatedMessage(problem: Place & { message: string }): string {
  return problem.file ? `${formatPlace(problem)}: ${problem.message}` : problem.message;
}
