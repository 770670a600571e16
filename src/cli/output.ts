import type { Problem } from '../core/errors.ts';
import { locatedMessage } from '../core/places.ts';
import { redactedJson } from '../core/redacted-json.ts';
import { redact } from '../core/secrets.ts';
import { table as aligned, screenOf } from '../reports/terminal/screen.ts';

export const EXIT = { passed: 0, failed: 1, badInput: 2, incomplete: 3, interrupted: 130 } as const;

export const { colors, columns } = screenOf(process.stdout);

/** A command's result, for people. */
export function print(text = ''): void {
  process.stdout.write(`${redact(text)}\n`);
}

/** Anything that is not the result: progress, warnings, errors. */
export function note(text = ''): void {
  process.stderr.write(`${redact(text)}\n`);
}

export const stdout = { hasDocument: false };

/** The one document that `--json` puts on stdout. */
export function printJson(value: unknown): void {
  stdout.hasDocument = true;
  process.stdout.write(`${redactedJson(value, 2)}\n`);
}

export function formatProblem(problem: Problem): string {
  const label = problem.severity === 'error' ? colors.red('error') : colors.yellow('warning');
  return `${label}: ${locatedMessage(problem)}${problem.hint ? `\n  ${problem.hint.replaceAll('\n', '\n  ')}` : ''}`;
}

export function noteProblems(problems: readonly Problem[]): void {
  for (const problem of problems) note(formatProblem(problem));
}

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = aligned([head.map(colors.dim), ...rows.map((row) => [...row])]);
  return lines.map((line) => line.slice(2)).join('\n');
}
