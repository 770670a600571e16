import { statSync } from 'node:fs';
import { Hono } from 'hono';
import * as z from 'zod';
import { EddError } from '../../core/errors.ts';
import type { Project } from '../../core/project.ts';
import { compareRuns } from '../../evals/compare.ts';
import { listRuns } from '../../evals/history.ts';
import { journalFile, runIds } from '../../evals/journal-file.ts';
import { readPair } from '../../evals/run-pair.ts';
import { readSavedRun } from '../../evals/saved-run.ts';
import { shownRun } from '../../reports/html.ts';
import { sendJson } from '../failure.ts';
import { readQuery, type ServerEnv } from '../request.ts';

/** It is read whole, by the process that also hosts the agents. */
const MAX_JOURNAL_MIB = 100;

const ComparisonQuery = z.strictObject({ before: z.string().optional() });

export function evalRoutes(project: Pick<Project, 'root'>): Hono<ServerEnv> {
  /** The command line takes a path for a run. A client may name only the project's own. */
  function journalOf(id: string): string {
    if (!runIds(project).includes(id))
      throw new EddError('UNKNOWN_RUN', `There is no eval run "${id}".`, {
        hint: 'Old runs are deleted as new ones are made.',
      });
    const file = journalFile(project, id);
    if (statSync(file).size <= MAX_JOURNAL_MIB * 2 ** 20) return file;
    throw new EddError('RUN_TOO_LARGE', `This run is over the dashboard's limit of ${MAX_JOURNAL_MIB} MiB.`, {
      hint: `Make a page of it with: edd report ${id} --reporter html`,
    });
  }
  return new Hono<ServerEnv>()
    .get('/evals', (c) => sendJson(c, { runs: listRuns(project) }))
    .get('/evals/:id', (c) => sendJson(c, shownRun(readSavedRun(journalOf(c.req.param('id'))))))
    .get('/evals/:id/comparison', (c) => {
      const { before } = readQuery(c, ComparisonQuery);
      return sendJson(
        c,
        compareRuns(
          ...readPair(project, before ? journalOf(before) : undefined, journalOf(c.req.param('id'))),
        ),
      );
    });
}
