import { join, resolve } from 'node:path';
import { AGENTS_FOLDER, findAgentDefinitions } from '../agents/definition.ts';
import { parseDocument } from '../core/documents.ts';
import { EddError } from '../core/errors.ts';
import { isFile, readText, withLock } from '../core/files.ts';
import { isRecord } from '../core/json.ts';
import { portablePath } from '../core/paths.ts';
import { dataDir, type Project } from '../core/project.ts';
import { shellQuote } from '../core/text.ts';
import { listOf } from '../evalsets/fields.ts';
import type { ConversationCaseInput } from '../evalsets/form.ts';
import { saveCases } from '../evalsets/write.ts';
import type { AgentHistory } from '../runtime/history.ts';
import { caseFrom, whyUnfit } from './harvest-case.ts';
import { chooseRuns, conversationsOf, type RunSelection } from './harvest-select.ts';
import { projectConnectors } from './project-connectors.ts';

export interface HarvestOptions extends RunSelection {
  project: Project;
  agent: string;
  /** That agent's, from `openHistory` or, inside a server, from `agentHistory`. */
  history: AgentHistory;
  /** The evalset to add to or create. By default agents/<agent>.evalset.json, where only a path finds it. */
  to?: string;
}

/** Plain data, fit to send as it is. Paths start from the current folder. */
export interface Harvest {
  agent: string;
  file: string;
  /** The ids of the new cases. */
  added: string[];
  /** How many were left out because the file has their run, or a case that asks the same. */
  existing: number;
  /** Runs that no case can repeat. */
  skipped: { id: string; reason: string }[];
  /** Runs the file's cases. */
  command: string;
}

/** A case keeps its id through a review, whatever else the reviewer changes. */
function idsIn(file: string): Set<unknown> {
  const evalset = isFile(file) ? parseDocument(readText(file), file).value : undefined;
  return new Set(
    listOf<unknown>(isRecord(evalset) ? evalset.cases : [])
      .filter(isRecord)
      .map(({ id }) => id),
  );
}

/** Adds an agent's runs to an evalset, as cases that fail until someone has reviewed them. */
export async function harvestRuns({
  project,
  agent,
  history,
  to,
  ...selection
}: HarvestOptions): Promise<Harvest> {
  const chosen = await chooseRuns(history, selection);
  if (chosen.length === 0) {
    const which = selection.status ? `that ended as ${selection.status}` : 'that has ended';
    throw new EddError('NO_RUNS', `Nothing was harvested: ${agent} has no run ${which}.`);
  }
  const passwords = projectConnectors(project).flatMap(({ connector }) => connector?.password ?? []);
  const isPlugin = findAgentDefinitions(project).definitions.some(
    ({ name, config }) => name === agent && config.plugin,
  );
  const cases: ConversationCaseInput[] = [];
  const skipped: Harvest['skipped'] = [];
  for await (const turns of conversationsOf(history, chosen)) {
    const reason = turns.map(({ run }) => whyUnfit(run, isPlugin)).find(Boolean);
    if (reason) skipped.push(...turns.flatMap(({ run, chosen }) => (chosen ? { id: run.id, reason } : [])));
    else cases.push(caseFrom(turns, passwords));
  }

  const path = to === undefined ? join(project.root, AGENTS_FOLDER, `${agent}.evalset.json`) : resolve(to);
  const added = await withLock(join(dataDir(project), 'harvest'), () => {
    const taken = idsIn(path);
    return saveCases(
      path,
      undefined,
      cases.filter(({ id }) => !taken.has(id)),
    );
  });
  const file = portablePath(process.cwd(), path);
  return {
    agent,
    file,
    added: added.map(({ id }) => String(id)),
    existing: cases.length - added.length,
    skipped,
    command: `edd eval ${shellQuote(file)} --agent ${shellQuote(agent)}`,
  };
}
