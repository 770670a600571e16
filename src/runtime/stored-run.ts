// A run on the store: its session's log, and its row, which changes in the same commits as its first and last events.
import { EddError } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { redactedJson } from '../core/redacted-json.ts';
import type { TimelineStep } from '../core/timeline.ts';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.ts';
import type { Backend } from './backend.ts';
import { type Ending, endsRun } from './events.ts';
import { eventsOfRun } from './history.ts';
import { queuedRun, toEventRow } from './store/rows.ts';
import type { RunRow } from './store/schema.ts';
import { failedEnding, newEvent, type SessionLog } from './turn.ts';
import type { PlatformData } from './wire.ts';

/** How often a message is queued again after a crash cut its run. */
const MAX_RETRIES = 3;

export function endedRun(run: RunRow, ending: Ending, usage: Usage = NO_USAGE): RunRow {
  const failure = ending.type === 'turn.failed' ? ending.data : undefined;
  return {
    ...run,
    status: failure?.status ?? 'success',
    ended_at: new Date().toISOString(),
    usage: JSON.stringify(usage),
    error: failure ? redactedJson(failure.error) : null,
  };
}

/** A triggered run that was cut through no choice of its own has nobody to send its message again. */
function retryOf(run: RunRow, message: Json, ending: Ending): RunRow[] {
  const code = ending.type === 'turn.failed' && run.topic !== null && ending.data.error.code;
  if (code === 'INTERRUPTED') return [queuedRun(run.agent, { message, attempt: run.attempt })];
  const crashed = code === 'CRASHED' && run.attempt <= MAX_RETRIES;
  return crashed ? [queuedRun(run.agent, { message, attempt: run.attempt + 1 })] : [];
}

export interface RunLog extends SessionLog {
  /** The run that was queued in place of this one, once this one has ended. */
  retry?: RunRow;
}

export async function openRunLog(
  { store, feed, exchange }: Backend,
  queued: RunRow,
  message: Json,
): Promise<RunLog> {
  const key = { agent: queued.agent, session: queued.session_id };
  const isBlank = queued.topic !== null && queued.first_seq === null;
  const chain = {};
  let run = queued;
  const log: RunLog = {
    session: key.session,
    head: isBlank ? undefined : await store.head(key),
    read: (after) => store.events(key, after),
    latest: (type, count) => store.latest(key, type, count),
    async write(event, usage) {
      let runs: RunRow[] | undefined;
      if (event.type === 'input.message') {
        run = {
          ...run,
          status: 'running',
          started_at: event.created_at,
          ended_at: null,
          first_seq: event.seq,
          message: null,
        };
        runs = [run];
      } else if (endsRun(event)) {
        const ending = event as unknown as Ending;
        runs = [endedRun(run, ending, usage), ...retryOf(run, message, ending)];
      }
      const row = toEventRow(key.agent, event);
      await store.write({ event: row, runs, chain });
      log.retry = runs?.[1];
      feed.stored(row);
      exchange.tell({ type: 'events', ...key });
    },
  };
  return log;
}

/** Ends a run that is stored as running while nobody runs it. Gives the run queued in its place, if any. */
export async function endCutRun(backend: Backend, run: RunRow): Promise<RunRow | undefined> {
  let message: Json = null;
  let usage = NO_USAGE;
  for await (const events of eventsOfRun(backend.store, run)) {
    for (const { type, data } of events) {
      const step = type === 'run.step' ? (data as TimelineStep) : undefined;
      if (step?.type === 'llm_call') usage = addUsage(usage, step.usage);
      if (type === 'input.message') message = (data as PlatformData['input.message']).message;
    }
  }
  const log = await openRunLog(backend, run, message);
  const { seq = 0, turn_id = run.id, type = '', run_id } = log.head ?? {};
  // A server that was thought dead may have ended it meanwhile.
  if (log.head && (run_id !== run.id || endsRun({ type }))) return undefined;
  const ending = failedEnding(
    new EddError('CRASHED', 'The server crashed, or lost its store, during the run.'),
  );
  await log.write(
    newEvent({ session_context_id: run.session_id, seq: seq + 1, turn_id, run_id: run.id }, ending),
    usage,
  );
  return log.retry;
}
