import type { Comparison } from '../evals/compare.ts';
import type { CaseResult, RunReport } from '../evals/results.ts';

export interface ShownCase extends CaseResult {
  /** The command that runs it alone. */
  rerun?: string;
}

export interface ShownRun extends RunReport {
  cases: ShownCase[];
}

/** What an HTML report has inlined. */
export type PageData = { run: ShownRun } | { comparison: Comparison };
