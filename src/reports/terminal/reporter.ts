import type { Reporter, RunReport } from '../../evals/results.ts';
import { oneLine } from '../text.ts';
import { type Progress, startProgress } from './progress.ts';
import { isInteractive, type Output, type Screen, screenOf } from './screen.ts';
import { evalsetLines, problemLines, verdictLines } from './summary.ts';

export interface TerminalOptions {
  /** The project's folder. */
  root: string;
  /** Show every case and every check, with no limit on their number. */
  detailed: boolean;
}

/** A run in which all passed without a model loads neither the cases' nor the insights' code. */
async function render(report: RunReport, screen: Screen, options: TerminalOptions): Promise<string> {
  const { summary, usage, routing } = report;
  const hasCases = options.detailed || summary.passed < summary.total;
  const hasInsights = routing || report.baselines || report.flaky.length + usage.requests + usage.cached > 0;
  const lines = [
    problemLines(report, screen),
    hasCases ? (await import('./cases.ts')).caseLines(report, screen, options) : [],
    hasInsights ? (await import('./insights.ts')).insightLines(report, screen, options) : [],
    evalsetLines(report, screen, options),
    verdictLines(report, screen),
  ];
  return `\n${lines.flat().join('\n')}\n`;
}

export function terminalReporter(output: Output, options: TerminalOptions): Reporter {
  let progress: Progress | undefined;
  return {
    onStart({ planned }): void {
      progress?.stop();
      if (isInteractive(output)) progress = startProgress(output, planned);
    },
    onCase: (result): void => progress?.count(result),
    onNotice(message): void {
      progress?.erase();
      if ('fd' in output)
        process.stderr.write(`${screenOf(process.stderr).colors.yellow(oneLine(message, 1000))}\n`);
    },
    async onEnd(report): Promise<void> {
      progress?.stop();
      await output.write(await render(report, screenOf(output), options));
    },
  };
}
