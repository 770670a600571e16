import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import type { EddError } from '../core/errors.ts';
import { fileError } from '../core/files.ts';
import { dataDir, type Project } from '../core/project.ts';
import { redactedJson } from '../core/redacted-json.ts';
import { type JournalLine, journalFile, runIds } from './journal-file.ts';
import type { Reporter } from './results.ts';

export { listRuns, type RunListing, readRun } from './history.ts';

/** The most that a killed run can lose. */
const FLUSH_MS = 50;
const FLUSH_CHARACTERS = 2 ** 16;

const KEEP_RUNS = 200;
const KEEP_BYTES = 2 ** 30;
/** However large they are, so that `edd compare` has a pair. */
const ALWAYS_KEEP = 2;

let lastStart = 0;

/** Such as `20270102-142918-123a4f0`: UTC to the millisecond, then noise to part concurrent processes. */
export function newRunId(): string {
  lastStart = Math.max(Date.now(), lastStart + 1);
  const stamp = new Date(lastStart).toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
  return stamp + randomBytes(2).toString('hex');
}

function prune(project: Pick<Project, 'root'>): void {
  let bytes = 0;
  for (const [index, id] of runIds(project).entries()) {
    const file = journalFile(project, id);
    bytes += statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (index < ALWAYS_KEEP || (index < KEEP_RUNS && bytes <= KEEP_BYTES)) continue;
    try {
      rmSync(file, { force: true });
    } catch (error) {
      throw fileError('write', file, error);
    }
  }
}

/**
 * Records a run in `.edd/runs/<id>.jsonl`, and deletes the oldest beyond 200 runs or 1 GiB.
 * A write that fails mid-run is thrown from `onEnd`, so that the run still gets its verdicts.
 */
export function journalReporter(project: Pick<Project, 'root'>): Reporter {
  let file = '';
  let pending = '';
  let timer: NodeJS.Timeout | undefined;
  let failure: EddError | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    try {
      // Nothing may follow a failed write: a footer would vouch for lines that are missing.
      if (!failure) appendFileSync(file, pending);
    } catch (error) {
      failure = fileError('write', file, error);
    }
    pending = '';
  }

  function add(line: JournalLine): void {
    pending += `${redactedJson(line)}\n`;
    if (pending.length >= FLUSH_CHARACTERS) flush();
    else timer ??= setTimeout(flush, FLUSH_MS);
  }

  function commit(line: JournalLine): void {
    add(line);
    flush();
    if (failure) throw failure;
  }

  return {
    onStart(header): void {
      dataDir(project, 'runs');
      file = journalFile(project, header.id);
      failure = undefined;
      commit({ header });
      prune(project);
    },
    onCase: (result): void => add({ case: result }),
    onEnd({ duration_ms, usage, model_versions, interrupted, status, summary, skills }): void {
      commit({
        footer: { duration_ms, usage, model_versions, interrupted },
        totals: { status, summary, skills },
      });
    },
  };
}
