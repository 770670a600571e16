// Reading what agents did, with or without a server.
import { EddError } from '../core/errors.ts';
import type { Project } from '../core/project.ts';
import { didYouMean } from '../core/text.ts';
import { endsRun, timelineOf } from './events.ts';
import type { PageQuery } from './store/events.ts';
import { openStore, type Store } from './store/open.ts';
import { toRun } from './store/rows.ts';
import type { RunQuery } from './store/runs.ts';
import type { RunRow } from './store/schema.ts';
import { newEvent } from './turn.ts';
import type { EventPage, PlatformData, RunDetail, RunPage, SessionEvent, SessionPage } from './wire.ts';

/** In one run's detail. */
const MAX_PAGES = 10;

/** One agent's past. */
export interface AgentHistory {
  runs(query?: RunQuery): Promise<RunPage>;
  /** Rejects with `UNKNOWN_RUN` if there is none. */
  run(id: string): Promise<RunDetail>;
  sessions(query?: PageQuery): Promise<SessionPage>;
  /** Each `input.message` among them has the `run_id` of one of the session's runs. */
  events(session: string, after?: number, limit?: number): Promise<EventPage>;
}

export async function requireRun(store: Store, agent: string, id: string): Promise<RunRow> {
  const run = await store.run(agent, id);
  if (run) return run;
  throw new EddError('UNKNOWN_RUN', `The agent has no run "${id}".`);
}

/** A run's stored events, a page at a time. */
export async function* eventsOfRun(store: Store, run: RunRow): AsyncGenerator<SessionEvent[]> {
  let after = run.first_seq === null ? null : run.first_seq - 1;
  // Most runs are short, and what follows them in the session is not wanted.
  for (let limit: number | undefined = 32; after !== null; limit = undefined) {
    const { events, next }: EventPage = await store.events(
      { agent: run.agent, session: run.session_id },
      after,
      limit,
    );
    const own = events.filter(({ run_id }) => run_id === run.id);
    yield own;
    after = own.length < events.length || own.some(endsRun) ? null : next;
  }
}

/** A run that never started has no events. These tell its story all the same. */
export function unstartedEvents(run: RunRow): SessionEvent[] {
  const place = { session_context_id: run.session_id, seq: 0, turn_id: run.id, run_id: run.id };
  const data = { message: JSON.parse(run.message ?? 'null'), triggered: run.topic !== null };
  const input = { ...newEvent(place, { type: 'input.message', data }), created_at: run.created_at };
  if (!run.ended_at) return [input];
  const ending = newEvent(place, {
    type: 'turn.failed',
    data: { status: run.status, error: toRun(run).error },
  });
  return [input, { ...ending, created_at: run.ended_at }];
}

async function runDetail(store: Store, run: RunRow): Promise<RunDetail> {
  const pages = run.first_seq === null ? [unstartedEvents(run)] : [];
  let truncated = false;
  for await (const page of eventsOfRun(store, run)) {
    truncated = pages.length === MAX_PAGES;
    if (truncated) break;
    pages.push(page);
  }
  const events = pages.flat();
  const input = events[0]?.data as PlatformData['input.message'] | undefined;
  const ending = events.findLast(endsRun)?.data as Partial<PlatformData['turn.completed']> | undefined;
  return {
    ...toRun(run),
    message: input?.message ?? null,
    reply: ending?.value ?? null,
    timeline: timelineOf(events),
    truncated,
  };
}

export function agentHistory(store: Store, agent: string): AgentHistory {
  return {
    runs: (query) => store.runs(agent, query),
    run: async (id) => runDetail(store, await requireRun(store, agent, id)),
    sessions: (query) => store.sessions(agent, query),
    events: (session, after = 0, limit) => store.events({ agent, session }, after, limit),
  };
}

export interface History {
  /** The names of the agents that have been served. */
  agents: string[];
  of(agent: string): AgentHistory;
  close(): Promise<void>;
}

/** It only reads, so it works while a server runs. `database` is as for `edd serve --database`. */
export async function openHistory(project: Project, database?: string): Promise<History> {
  const store = await openStore(project, { database, readOnly: true });
  const keys = new Map((await store.agents()).map(({ name, key }) => [name, key]));
  return {
    agents: [...keys.keys()].sort(),
    of(name) {
      const key = keys.get(name);
      if (key) return agentHistory(store, key);
      throw new EddError('UNKNOWN_AGENT', `No agent named "${name}" has been served.`, {
        hint: didYouMean(name, keys.keys()),
      });
    },
    close: store.close,
  };
}
