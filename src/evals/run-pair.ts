import { resolve } from 'node:path';
import { EddError } from '../core/errors.ts';
import { isFolder } from '../core/files.ts';
import type { Project } from '../core/project.ts';
import { sharesVerdicts } from './compare.ts';
import { ifReadable, readRun } from './history.ts';
import { journalFile, runIds } from './journal-file.ts';
import type { RunReport } from './results.ts';
import { readHeader, readSavedRun } from './saved-run.ts';
import { readWholeRun } from './shards.ts';

/** The most recent run before `run` that has a verdict on any of its cases. */
function previousRun(project: Pick<Project, 'root'>, run: RunReport): RunReport {
  const files = new Set(run.evalsets.map(({ evalset }) => evalset));
  for (const id of runIds(project).filter((other) => other < run.id)) {
    const file = journalFile(project, id);
    if (!ifReadable(() => readHeader(file))?.evalsets.some(({ evalset }) => files.has(evalset))) continue;
    const earlier = ifReadable(() => readSavedRun(file));
    if (earlier && sharesVerdicts(earlier, run)) return earlier;
  }
  throw new EddError('RUN_NOT_FOUND', `No run before ${run.id} has a verdict on any of its cases.`, {
    hint: 'Run `edd eval` before and after a change, or name two runs: `edd compare <before> <after>`.',
  });
}

/** The runs to compare. `after` defaults to the latest run, and `before` to the last earlier run of the same cases. */
export function readPair(
  project: Pick<Project, 'root'>,
  before?: string,
  after?: string,
): [before: RunReport, after: RunReport] {
  const read = (ref?: string): RunReport =>
    ref !== undefined && isFolder(resolve(ref)) ? readWholeRun(project, [ref]) : readRun(project, ref);
  const later = read(after);
  const earlier = before === undefined ? previousRun(project, later) : read(before);
  if (earlier.id !== later.id) return [earlier, later];
  throw new EddError('SAME_RUN', `Run ${later.id} would be compared with itself.`, {
    hint: 'Name the earlier run first, or name none.',
  });
}
