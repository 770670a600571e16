import { resolve } from 'node:path';
import { EddError, isEddError } from '../core/errors.ts';
import { isFile } from '../core/files.ts';
import type { Project } from '../core/project.ts';
import { plural } from '../core/text.ts';
import { journalFile, lastLine, type RunTotals, runIds } from './journal-file.ts';
import type { RunFooter, RunHeader, RunReport } from './results.ts';
import { readHeader, readSavedRun } from './saved-run.ts';

/** A run without its cases. */
export type RunListing = Pick<RunHeader, 'id' | 'started_at' | 'model' | 'planned' | 'shard'> &
  Pick<RunFooter, 'duration_ms' | 'usage' | 'interrupted'> &
  RunTotals;

function listing(file: string): RunListing {
  const last = lastLine(file);
  const run =
    last && 'footer' in last ? { ...readHeader(file), ...last.footer, ...last.totals } : readSavedRun(file);
  const { id, started_at, model, planned, shard, duration_ms, usage, interrupted, status, summary, skills } =
    run;
  return { id, started_at, model, planned, shard, duration_ms, usage, interrupted, status, summary, skills };
}

/** A journal may have been killed before its header was written, or pruned just now. `readRun` says which. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isEddError(error)) return undefined;
    throw error;
  }
}

/** The project's runs, newest first. Of a finished run, only the first and last lines are read. */
export function listRuns(project: Pick<Project, 'root'>): RunListing[] {
  return runIds(project).flatMap((id) => ifReadable(() => listing(journalFile(project, id))) ?? []);
}

/** The latest run, or the one that `ref` names: an id, a unique prefix, a journal or a `--json` document. */
export function readRun(project: Pick<Project, 'root'>, ref?: string): RunReport {
  if (ref !== undefined && isFile(resolve(ref))) return readSavedRun(resolve(ref));
  const ids = runIds(project);
  const [id, ...others] = ref === undefined ? ids.slice(0, 1) : ids.filter((known) => known.startsWith(ref));
  if (id === undefined) {
    const message =
      ref === undefined ? 'This project has no runs yet.' : `"${ref}" is neither a run nor a file.`;
    const hint =
      ids.length > 0 ? `The latest runs are ${ids.slice(0, 3).join(', ')}.` : 'Run `edd eval` first.';
    throw new EddError('RUN_NOT_FOUND', message, { hint });
  }
  if (others.length > 0) {
    throw new EddError(
      'RUN_AMBIGUOUS',
      `The ids of ${plural(others.length + 1, 'run')} start with "${ref}".`,
      {
        hint: `Give more of the id, such as ${id}.`,
      },
    );
  }
  return readSavedRun(journalFile(project, id));
}
