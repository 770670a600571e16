// Colour and columns. Users' text must have passed through ../text.ts before it gets here.
import { stripVTControlCharacters } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';
import picocolors from 'picocolors';
import type { CaseStatus } from '../../evals/results.ts';
import { formatCount, STATUS_MARKS } from '../../web/format.ts';

export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

export interface Screen {
  colors: ReturnType<typeof picocolors.createColors>;
  columns: number;
}

const PIPED_COLUMNS = 120;
const MIN_COLUMNS = 40;

export function isInteractive(output: Output): boolean {
  return output.isTTY === true && process.env.TERM !== 'dumb';
}

export function screenOf(output: Output): Screen {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const forced = 'fd' in output && FORCE_COLOR ? FORCE_COLOR !== '0' : undefined;
  return {
    colors: picocolors.createColors(!NO_COLOR && (forced ?? isInteractive(output))),
    columns: Math.max(MIN_COLUMNS, output.columns || PIPED_COLUMNS),
  };
}

const STATUS_COLORS = { passed: 'green', failed: 'red', error: 'yellow', skipped: 'dim' } as const;

export function paint({ colors }: Screen, status: CaseStatus, text: string = STATUS_MARKS[status]): string {
  return colors[STATUS_COLORS[status]](text);
}

export function badge(screen: Screen, status: CaseStatus, label: string): string {
  const { bold, inverse, isColorSupported } = screen.colors;
  return isColorSupported ? paint(screen, status, inverse(bold(` ${label} `))) : label;
}

export function characterWidth(character: string): number {
  const code = character.codePointAt(0) as number;
  if (code < 0x300) return 1;
  return /[\p{Mn}\p{Me}\p{Cf}]/u.test(character) ? 0 : eastAsianWidth(code);
}

export function widthOf(text: string): number {
  let width = 0;
  for (const character of stripVTControlCharacters(text)) width += characterWidth(character);
  return width;
}

/** Cuts uncoloured text to a number of columns. */
export function clip(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  let kept = '';
  let room = columns - 1;
  for (const character of text) {
    room -= characterWidth(character);
    if (room < 0) break;
    kept += character;
  }
  return `${kept}…`;
}

/** Lines up cells. Columns from `rightFrom` on are aligned right, and those empty in every row are dropped. */
export function table(rows: string[][], rightFrom = Number.POSITIVE_INFINITY): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const aligned = (cell: string, column: number): string => {
    if (!widths[column]) return '';
    const padding = ' '.repeat(widths[column] - widthOf(cell));
    return `  ${column >= rightFrom ? padding + cell : cell + padding}`;
  };
  return rows.map((row) => row.map(aligned).join('').trimEnd());
}

/** A titled block with a blank line after it, or nothing when it has no lines. */
export function section({ colors }: Screen, title: string, lines: string[], note = ''): string[] {
  return lines.length > 0 ? [colors.bold(title) + (note && colors.dim(`  ${note}`)), ...lines, ''] : [];
}

export function andMore({ colors }: Screen): (count: number) => string {
  return (count) => colors.dim(`  … and ${formatCount(count)} more`);
}
