// A draft is run in parts, and in a folder that may not last. The user gets one report of it.
import { join } from 'node:path';
import { groupBy } from '../../core/collections.ts';
import { portablePath } from '../../core/paths.ts';
import type { Project } from '../../core/project.ts';
import { addUsage } from '../../core/usage.ts';
import { journalReporter } from '../../evals/journal.ts';
import type { PlannedEvalset, RunHeader, RunReport } from '../../evals/results.ts';
import { evalsetKey, summarize } from '../../evals/summary.ts';
import { draftedFile } from './cases.ts';
import type { Addition } from './changes.ts';
import type { Stage } from './stage.ts';

function total<T>(items: readonly T[], count: (item: T) => number | undefined): number {
  return items.reduce((sum, item) => sum + (count(item) ?? 0), 0);
}

function headerOf(parts: readonly RunReport[]): RunHeader {
  const { version, id, started_at, model, rerun_flags, problems } = parts[0] as RunReport;
  const evalsets = [
    ...groupBy(
      parts.flatMap((part) => part.evalsets),
      evalsetKey,
    ).values(),
  ].map((same) => {
    const { skill, evalset, kind } = same[0] as PlannedEvalset;
    const size = {
      positives: total(same, (each) => each.size?.positives),
      negatives: total(same, (each) => each.size?.negatives),
    };
    return { skill, evalset, kind, size, threshold: Math.min(...same.map(({ threshold }) => threshold)) };
  });
  return {
    version,
    id,
    started_at,
    model,
    rerun_flags,
    problems,
    evalsets,
    planned: total(parts, ({ planned }) => planned),
  };
}

/** Judges each evalset as a whole, whichever parts its cases ran in. */
export function joinReports(parts: readonly RunReport[]): RunReport {
  return summarize(
    headerOf(parts),
    parts.flatMap(({ cases }) => cases),
    {
      duration_ms: total(parts, ({ duration_ms }) => duration_ms),
      usage: parts.map(({ usage }) => usage).reduce(addUsage),
      model_versions: [...new Set(parts.flatMap(({ model_versions }) => model_versions))],
    },
  );
}

/** The report with each evalset named by its place in the project, for when the draft is gone. */
export function atHome(
  report: RunReport,
  { root }: Project,
  stage: Stage,
  additions: readonly Addition[],
): RunReport {
  const homes = new Map(additions.map(({ kind, file }) => [draftedFile(stage, kind), file]));
  const moved = <T extends { evalset: string }>(item: T): T => {
    const file = join(root, item.evalset);
    return {
      ...item,
      evalset: portablePath(root, homes.get(file) ?? file.replace(stage.path, () => stage.home)),
    };
  };
  return joinReports([{ ...report, evalsets: report.evalsets.map(moved), cases: report.cases.map(moved) }]);
}

/** Keeps the report among the project's runs, for `edd report`. */
export async function journal(report: RunReport, project: Project): Promise<void> {
  const reporter = journalReporter(project);
  reporter.onStart?.(headerOf([report]));
  for (const result of report.cases) reporter.onCase?.(result);
  await reporter.onEnd?.(report);
}
