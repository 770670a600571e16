import type { Command } from 'commander';
import { loadProject } from '../../core/project.ts';
import { readWholeRun } from '../../evals/shards.ts';
import { createReporters } from '../../reports/reporters.ts';
import { addJsonOption, collect } from '../options.ts';
import { EXIT } from '../output.ts';

interface Flags {
  reporter?: string[];
  print_detailed_results?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  addJsonOption(command)
    .argument(
      '[run...]',
      'a run id or saved run (default: the latest); several, or a folder, are shards to merge',
    )
    .option(
      '--reporter <name[=file]>',
      'terminal, json, junit, markdown, github or html; repeatable',
      collect,
    )
    .option('--print_detailed_results', 'show every case and check')
    .action(
      async (refs: string[], { reporter = [], json = false, print_detailed_results = false }: Flags) => {
        const reporters = await createReporters(reporter, { json, detailed: print_detailed_results });
        const report = readWholeRun(loadProject(), refs);
        for (const each of reporters) await each.onEnd?.(report);
        process.exitCode = report.status === 'error' ? EXIT.incomplete : EXIT[report.status];
      },
    );
}
