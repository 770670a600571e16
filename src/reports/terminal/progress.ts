import type { CaseResult } from '../../evals/results.ts';
import { formatCount, formatDuration, tallyParts } from '../../web/format.ts';
import { type Output, paint, screenOf, widthOf } from './screen.ts';

const REDRAW_MS = 100;
const BAR_COLUMNS = 20;
const ERASE_LINE = '\r\x1b[2K';

export interface Progress {
  count(result: CaseResult): void;
  /** Clears the line, so that something else can be printed. The next redraw brings it back. */
  erase(): void;
  stop(): void;
}

/** One live line. It never wraps and leaves the cursor visible, so a killed run leaves the terminal as it was. */
export function startProgress(output: Output, planned: number): Progress {
  const started = Date.now();
  const counts = { total: 0, passed: 0, failed: 0, error: 0, skipped: 0 };
  let drawn = false;

  function draw(): void {
    const tally = { ...counts, errors: counts.error };
    const screen = screenOf(output);
    const { cyan, dim } = screen.colors;
    const filled = Math.floor(Math.min(1, tally.total / Math.max(1, planned)) * BAR_COLUMNS);
    const parts = [
      cyan('━'.repeat(filled)) + dim('─'.repeat(BAR_COLUMNS - filled)),
      `${formatCount(tally.total)}/${formatCount(planned)}`,
      ...tallyParts(tally).map(({ status, text }) => paint(screen, status, text)),
      dim(formatDuration(Date.now() - started)),
    ];
    while (widthOf(parts.join('  ')) >= (output.columns || screen.columns) && parts.length > 0) parts.pop();
    output.write(ERASE_LINE + parts.join('  '));
    drawn = true;
  }

  function erase(): void {
    if (drawn) output.write(ERASE_LINE);
    drawn = false;
  }

  const timer = setInterval(draw, REDRAW_MS).unref();
  return {
    count({ status }): void {
      counts.total++;
      counts[status]++;
    },
    erase,
    stop(): void {
      clearInterval(timer);
      erase();
    },
  };
}
