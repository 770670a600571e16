// What every report says about a run and its cases.
import type { CaseResult, CaseStatus, CheckResult, RunReport } from '../evals/results.ts';
import { counted, formatCount, formatDuration } from './format.ts';

export type CaseRef = Pick<CaseResult, 'skill' | 'evalset' | 'id'>;

export const NO_SKILL = '(no skill)';

export const VERDICTS: Record<RunReport['status'], string> = {
  passed: 'Passed',
  failed: 'Failed',
  error: 'Incomplete',
};

export function caseTitle({ skill, id }: CaseRef): string {
  return skill === null ? id : `${skill} › ${id}`;
}

export function formatSelected(selected: readonly string[]): string {
  return selected.join(', ') || NO_SKILL;
}

/** One line on why a case has its status. */
export function caseReason(result: CaseResult): string {
  const failed = result.checks.find((check) => !check.passed);
  return result.reason?.message ?? (failed ? `${failed.name}: ${failed.detail}` : '');
}

export function trialsText({ trials = [] }: CaseResult): string {
  return `${trials.filter((trial) => trial.passed).length} of ${counted(trials.length, 'trial')} passed`;
}

export function isFlaky({ trials = [] }: CaseResult): boolean {
  return trials.some((trial) => trial.passed !== trials[0]?.passed);
}

/** What the skill's code wrote to its console. */
export function printedText({ timeline = [] }: CaseResult): string {
  return timeline.flatMap((step) => (step.type === 'log' ? [step.text.replace(/\n$/, '')] : [])).join('\n');
}

/** Whether a check's `actual` is the case's output, or the telling part of a long one. */
export function showsOutput({ actual }: CheckResult, { output }: CaseResult): boolean {
  if (actual === undefined || output === null) return false;
  const part = actual.replace(/^…|…$/g, '');
  return actual === output || (part !== actual && output.includes(part));
}

/** A run that was killed has no duration. */
export function runTime({
  duration_ms,
  interrupted,
}: Pick<RunReport, 'duration_ms' | 'interrupted'>): string {
  return interrupted && duration_ms === 0 ? 'unfinished' : formatDuration(duration_ms);
}

/** Why a run stopped short, if it did. */
export function shortfall({ planned, summary, interrupted }: RunReport): string | undefined {
  if (summary.total >= planned) return interrupted ? 'The run was interrupted.' : undefined;
  return `The run stopped after ${formatCount(summary.total)} of ${counted(planned, 'case')}.`;
}

/** The sentence beside a run's verdict. */
export function verdictReason(report: RunReport): string {
  const { status, summary, evalsets } = report;
  const all = counted(evalsets.length, 'evalset');
  const having = (wanted: string): string =>
    formatCount(evalsets.filter((set) => set.status === wanted).length);
  if (status === 'failed') return `${having('failed')} of ${all} failed. ${shortfall(report) ?? ''}`.trim();
  if (status === 'passed') {
    const tolerated =
      summary.failed > 0 ? `, with ${counted(summary.failed, 'failed case')} within the threshold` : '';
    if (summary.total === 0 && report.changed_since)
      return `No case was touched since ${report.changed_since}.`;
    const idle = evalsets.filter((set) => set.status === 'skipped').length;
    if (idle === 0) return `${having('passed')} of ${all} passed${tolerated}.`;
    const others = report.shard ? 'had no case to run in this shard' : 'had only skipped cases';
    return `${counted(evalsets.length - idle, 'evalset')} passed${tolerated}; ${formatCount(idle)} ${others}.`;
  }
  if (summary.errors > 0) return shortfall(report) ?? `${counted(summary.errors, 'case')} got no verdict.`;
  return (
    shortfall(report) ??
    (summary.passed + summary.failed === 0 ? 'No case ran.' : 'Not everything could be run.')
  );
}

const RANKS: Record<CaseStatus, number> = { failed: 0, error: 1, skipped: 2, passed: 3 };

export function byStatus(a: { status: CaseStatus }, b: { status: CaseStatus }): number {
  return RANKS[a.status] - RANKS[b.status];
}

export function worstFirst<T extends { status: CaseStatus }>(items: readonly T[]): T[] {
  return items.toSorted(byStatus);
}
