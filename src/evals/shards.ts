import { join, resolve } from 'node:path';
import { groupBy } from '../core/collections.ts';
import { EddError } from '../core/errors.ts';
import { isFolder } from '../core/files.ts';
import type { Project } from '../core/project.ts';
import { plural, truncate } from '../core/text.ts';
import { addUsage } from '../core/usage.ts';
import { walkFiles } from '../core/walk.ts';
import { readRun } from './history.ts';
import type { RunHeader, RunReport } from './results.ts';
import { summarize } from './summary.ts';

type Shard = RunReport & Required<Pick<RunHeader, 'shard'>>;

function mismatch(message: string): EddError {
  return new EddError('SHARDS_MISMATCH', message, {
    hint: 'Merge the output of one `edd eval --shard i/n` for each i, all on the same commit and with the same flags.',
  });
}

function incomplete(message: string): EddError {
  return new EddError('SHARDS_INCOMPLETE', message, {
    hint: 'Run what is missing, then merge again.',
    incomplete: true,
  });
}

function checkedShards(runs: RunReport[]): [Shard, ...Shard[]] {
  const whole = runs.find((run) => !run.shard);
  if (whole) throw mismatch(`Run ${whole.id} is not a shard, and only shards can be merged.`);
  const shards = (runs as Shard[]).toSorted((a, b) => a.shard.index - b.shard.index) as [Shard, ...Shard[]];
  const [first] = shards;
  const { count, plan } = first.shard;
  const byIndex = groupBy(shards, ({ shard }) => shard.index);
  for (const { id, model, shard, planned, summary, interrupted } of shards) {
    const both = `Runs ${first.id} and ${id}`;
    if (shard.count !== count) throw mismatch(`${both} were split ${count} and ${shard.count} ways.`);
    if (model !== first.model) throw mismatch(`${both} used different models: ${first.model} and ${model}.`);
    if (shard.plan !== plan) throw mismatch(`${both} are shards of different sets of cases.`);
    if (byIndex.get(shard.index)?.length !== 1)
      throw mismatch(`Shard ${shard.index}/${count} is given twice.`);
    if (interrupted || summary.total < planned) {
      throw incomplete(
        `Shard ${shard.index}/${count} stopped after ${summary.total} of ${plural(planned, 'case')}.`,
      );
    }
  }
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !byIndex.has(index));
  if (missing.length > 0)
    throw incomplete(`Missing ${missing.length} of ${count} shards: ${truncate(missing.join(', '), 200)}.`);
  return shards;
}

function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

/** One run from all the shards of a plan. Verdicts are decided anew, since a threshold holds of a whole evalset. */
function mergeShards(runs: RunReport[]): RunReport {
  const shards = checkedShards(runs);
  const [{ version, id, model, listing, rerun_flags }] = shards;
  const header: RunHeader = {
    version,
    id: `${id}-merged`,
    started_at: shards.map((run) => run.started_at).sort()[0] as string,
    model,
    planned: shards.reduce((sum, run) => sum + run.planned, 0),
    evalsets: distinct(
      shards.flatMap((run) =>
        run.evalsets.map(({ skill, evalset, kind, threshold }) => ({ skill, evalset, kind, threshold })),
      ),
    ),
    listing,
    rerun_flags,
    problems: distinct(shards.flatMap((run) => run.problems)),
  };
  return summarize(
    header,
    shards.flatMap((run) => run.cases),
    {
      duration_ms: Math.max(...shards.map((run) => run.duration_ms)),
      usage: shards.map((run) => run.usage).reduce(addUsage),
      model_versions: distinct(shards.flatMap((run) => run.model_versions)),
    },
  );
}

function savedIn(folder: string): string[] {
  const files = walkFiles(folder).filter((file) => /\.jsonl?$/.test(file));
  if (files.length > 0) return files.map((file) => join(folder, file));
  throw new EddError('RUN_NOT_FOUND', 'The folder holds no saved run.', {
    file: folder,
    hint: 'Save each shard in it with `edd eval --shard i/n --reporter json=<file>`.',
  });
}

/**
 * The run that `refs` name together: the latest when there are none, and the merged shards when they are
 * several or a folder. A lone shard is refused too, so that a lost CI artefact never reads as a pass.
 */
export function readWholeRun(project: Pick<Project, 'root'>, refs: string[]): RunReport {
  if (refs.length === 0) return readRun(project);
  const runs = refs
    .flatMap((ref) => (isFolder(resolve(ref)) ? savedIn(resolve(ref)) : [ref]))
    .map((ref) => readRun(project, ref));
  const [only] = runs;
  return only && runs.length === 1 && !only.shard ? only : mergeShards(runs);
}
