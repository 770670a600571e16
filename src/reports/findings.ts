// What a run found, picked out once for every format.
import { resolve } from 'node:path';
import { groupBy } from '../core/collections.ts';
import { portablePath } from '../core/paths.ts';
import { shellQuote } from '../core/text.ts';
import type { CaseResult, RunReport } from '../evals/results.ts';
import { evalsetKey } from '../evals/summary.ts';
import type { CaseRef } from '../web/wording.ts';
import { excerpt, oneLine } from './text.ts';

/** Tells whether a case's evalset passed, so that its failure is within the threshold. */
export function toleratedIn(report: RunReport): (result: CaseResult) => boolean {
  const passed = new Set(report.evalsets.filter((set) => set.status === 'passed').map(evalsetKey));
  return (result) => passed.has(evalsetKey(result));
}

/** Failed cases, those that failed their evalset first. */
export function failures(report: RunReport): CaseResult[] {
  const tolerated = toleratedIn(report);
  const groups = groupBy(
    report.cases.filter((result) => result.status === 'failed'),
    tolerated,
  );
  return [...(groups.get(false) ?? []), ...(groups.get(true) ?? [])];
}

export interface SharedReason {
  message: string;
  hint?: string;
  cases: [CaseResult, ...CaseResult[]];
}

/** Errors or skipped cases by cause, largest first. Messages that differ only in a figure or an id are one cause. */
export function byReason(report: RunReport, status: 'error' | 'skipped'): SharedReason[] {
  const groups = groupBy(
    report.cases.filter((result) => result.status === status),
    ({ reason }) =>
      `${reason?.code} ${reason?.message.slice(0, 300).replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '0' : word))}`,
  );
  return ([...groups.values()] as SharedReason['cases'][])
    .map((cases) => ({ message: 'No reason was recorded.', ...cases[0].reason, cases }))
    .sort((a, b) => b.cases.length - a.cases.length);
}

/** Runs one case alone: from the project's folder or, given its `root`, from the current one. */
export function rerunCommand({ rerun_flags }: RunReport, { evalset, id }: CaseRef, root?: string): string {
  const file = root === undefined ? evalset : portablePath(process.cwd(), resolve(root, evalset));
  return ['edd', 'eval', `${file}:${id}`, ...rerun_flags].map(shellQuote).join(' ');
}

/** Why a case failed, as plain text for a CI system to show. */
export function explainFailure(report: RunReport, result: CaseResult, length: number): string {
  const labelled = (label: string, text: string | null | undefined): string[] =>
    typeof text === 'string' ? [`${label}: ${excerpt(text, length)}`] : [];
  return [
    ...labelled('input', result.input),
    ...labelled('reason', result.status === 'failed' ? undefined : result.reason?.message),
    ...result.checks
      .filter((check) => !check.passed)
      .flatMap(({ name, detail, expected, actual }) => [
        ...labelled(oneLine(name), detail),
        ...labelled('  expected', expected),
        ...labelled('  actual', actual),
      ]),
    ...labelled('rerun', rerunCommand(report, result)),
  ].join('\n');
}
