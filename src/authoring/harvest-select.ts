// Which runs to harvest, and the conversations that they stand in.
import { groupBy, memoize } from '../core/collections.ts';
import { codeOf, EddError } from '../core/errors.ts';
import { type Ending, endsRun } from '../runtime/events.ts';
import type { AgentHistory, History } from '../runtime/history.ts';
import type { EventPage, Run, RunDetail, RunOutcome } from '../runtime/wire.ts';
import type { HarvestedTurn } from './harvest-case.ts';

export const DEFAULT_LAST = 20;
export const MAX_LAST = 10_000;
const PAGE = 500;

export interface RunSelection {
  /** Of runs or sessions. Without any, the agent's latest runs. */
  ids?: readonly string[];
  status?: RunOutcome;
  last?: number;
}

type RunRef = Pick<Run, 'id' | 'session_id'>;

/** In order. A run that has not ended is left out. */
async function runsOfSession(
  history: AgentHistory,
  session: string,
): Promise<(RunRef & { status: RunOutcome })[]> {
  const runs: (RunRef & { status: RunOutcome })[] = [];
  for (let after: number | null = 0; after !== null; ) {
    const { events, next }: EventPage = await history.events(session, after);
    for (const event of events.filter(endsRun)) {
      const ending = event as unknown as Ending;
      const status = ending.type === 'turn.failed' ? ending.data.status : 'success';
      runs.push({ id: event.run_id, session_id: session, status });
    }
    after = next;
  }
  return runs;
}

async function findRun(history: AgentHistory, id: string): Promise<RunDetail | undefined> {
  try {
    return await history.run(id);
  } catch (error) {
    if (codeOf(error) === 'UNKNOWN_RUN') return undefined;
    throw error;
  }
}

function unknownId(id: string): EddError {
  return new EddError('UNKNOWN_RUN', `There is no run or finished session "${id}".`, {
    hint: "Give a whole id, or take an agent's latest runs with --agent <name> --last <n>.",
  });
}

async function runsNamed(history: AgentHistory, id: string): Promise<(RunRef & Pick<Run, 'status'>)[]> {
  const run = await findRun(history, id);
  if (!run) return runsOfSession(history, id);
  if (run.ended_at) return [{ id, session_id: run.session_id, status: run.status }];
  throw new EddError('RUN_NOT_ENDED', `The run ${id} is still ${run.status}.`, {
    hint: 'Harvest it once it has ended.',
  });
}

async function latestRuns(
  history: AgentHistory,
  { status, last = DEFAULT_LAST }: RunSelection,
): Promise<RunRef[]> {
  const found: Run[] = [];
  let before: string | undefined;
  do {
    const { runs, next } = await history.runs({ status, before, limit: PAGE });
    found.push(...runs.filter(({ ended_at }) => ended_at));
    before = next ?? undefined;
  } while (before && found.length < last);
  return found.slice(0, last).reverse();
}

/** Oldest first. */
export async function chooseRuns(history: AgentHistory, selection: RunSelection): Promise<RunRef[]> {
  const { ids = [], status, last = MAX_LAST } = selection;
  if (ids.length === 0) return latestRuns(history, selection);
  const chosen = new Map<string, RunRef>();
  for (const id of ids) {
    const runs = await runsNamed(history, id);
    if (runs.length === 0) throw unknownId(id);
    for (const run of runs) if (!status || run.status === status) chosen.set(run.id, run);
  }
  return [...chosen.values()].sort((a, b) => (a.id < b.id ? -1 : 1)).slice(-last);
}

/**
 * Each chosen run after the turns that its model remembered, which are the session's earlier successes.
 * So a session's chosen successes make one conversation, and each other run ends one of its own.
 */
export async function* conversationsOf(
  history: AgentHistory,
  chosen: readonly RunRef[],
): AsyncGenerator<HarvestedTurn[]> {
  for (const [session, own] of groupBy(chosen, (run) => run.session_id)) {
    const read = memoize(history.run);
    const successes = (await runsOfSession(history, session)).filter(({ status }) => status === 'success');
    const runs = await Promise.all(own.map(({ id }) => read(id)));
    const good = runs.filter(({ status }) => status === 'success');
    const failed = runs.filter(({ status }) => status !== 'success');
    for (const subjects of [...(good.length > 0 ? [good] : []), ...failed.map((run) => [run])]) {
      const last = subjects.at(-1) as RunDetail;
      const earlier = await Promise.all(successes.filter(({ id }) => id < last.id).map(({ id }) => read(id)));
      yield [...earlier, last].map((run) => ({ run, chosen: subjects.includes(run) }));
    }
  }
}

/** The agent that the user means without naming it: the only one, or the one that has this run or session. */
export async function impliedAgent(history: History, id: string | undefined): Promise<string> {
  const owners: string[] = [];
  for (const name of history.agents) {
    const own = history.of(name);
    const runs = id === undefined ? (await own.runs({ limit: 1 })).runs : await runsNamed(own, id);
    if (runs.length > 0) owners.push(name);
  }
  const [owner] = owners;
  if (owner && owners.length === 1) return owner;
  if (!owner)
    throw id === undefined ? new EddError('NO_HISTORY', 'No agent has run here yet.') : unknownId(id);
  throw new EddError('USAGE', 'Say which agent, with --agent <name>.', {
    hint: `One of: ${owners.join(', ')}.`,
  });
}
