import { createColors } from 'picocolors';
import type { Problem } from '../core/errors.ts';
import { locatedMessage } from '../core/places.ts';
import { redactedJson } from '../core/redacted-json.ts';
import { redact } from '../core/secrets.ts';

export const EXIT = { passed: 0, failed: 1, badInput: 2, incomplete: 3, interrupted: 130 } as const;

export const colors = createColors(
  !process.env.NO_COLOR && Boolean(process.env.FORCE_COLOR || process.stdout.isTTY),
);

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

/** Aligns plain-text cells in columns. `style` colours a cell after it is padded. */
export function table(
  head: readonly string[],
  rows: readonly (readonly string[])[],
  style: (cell: string, column: number) => string = (cell) => cell,
): string {
  const widths = head.map((title, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), title.length),
  );
  const pad = (row: readonly string[]): string[] =>
    row.map((cell, column) => (column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0)));
  return [colors.dim(pad(head).join('  ')), ...rows.map((row) => pad(row).map(style).join('  '))].join('\n');
}
