import type { Command } from 'commander';
import { writeAtomic } from '../../core/files.ts';
import { loadProject } from '../../core/project.ts';
import { compareRuns } from '../../evals/compare.ts';
import { readPair } from '../../evals/run-pair.ts';
import { checkWritable } from '../../reports/destination.ts';
import { printComparison } from '../../reports/terminal/comparison.ts';
import { addJsonOption } from '../options.ts';
import { EXIT, note, printJson } from '../output.ts';

interface Flags {
  html?: string;
  json?: boolean;
}

export function define(command: Command): void {
  addJsonOption(command)
    .argument(
      '[before]',
      'a run id, a saved run or a folder of shards (default: the last run of the same cases)',
    )
    .argument('[after]', 'the same (default: the latest run)')
    .option('--html <file>', 'also write the two runs side by side, as one page')
    .action(async (before: string | undefined, after: string | undefined, { html, json }: Flags) => {
      const comparison = compareRuns(...readPair(loadProject(), before, after));
      printComparison(comparison, json ? process.stderr : process.stdout);
      if (html !== undefined) {
        const { comparisonPage } = await import('../../reports/html.ts');
        checkWritable(html);
        writeAtomic(html, comparisonPage(comparison));
        note(`Wrote ${html}`);
      }
      if (json) printJson(comparison);
      process.exitCode = comparison.status === 'error' ? EXIT.incomplete : EXIT[comparison.status];
    });
}
