// All that runs write, in as few commits as can be.
import { type RawBuilder, sql } from 'kysely';
import { groupBy } from '../../core/collections.ts';
import type { Usage } from '../../core/usage.ts';
import { batched } from '../batched.ts';
import { inserter } from './compiled.ts';
import type { DayRow, Db, EventRow, RunRow, Tables } from './schema.ts';

/** So a commit holds about 8 MB at most. */
const BYTES_PER_WEIGHT = 8000;

/** Stored whole or not at all. */
export interface Change {
  event?: EventRow;
  /** Each replaces the run's row. */
  runs?: RunRow[];
  /** Once a change of a chain fails, so do all later ones: a log must have no gap. */
  chain?: { failure?: unknown };
}

export interface Writer {
  /** Resolves once the change is durable. */
  write(change: Change): Promise<void>;
  /** Stores `ended` in place of a run, if that has still not started. */
  endQueued(ended: RunRow): Promise<boolean>;
}

type Runs = [RunRow, ...RunRow[]];

/** In the order of their keys, so that two servers take row locks in one order. */
function sortedGroups(runs: RunRow[], keyOf: (run: RunRow) => string): Runs[] {
  return [...groupBy(runs, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group as Runs);
}

function dayOf({ ended_at }: RunRow): string {
  return ended_at?.slice(0, 10) ?? '';
}

function toDayRow(runs: Runs): DayRow {
  const costs = runs.map(({ usage }) => (JSON.parse(usage) as Usage).cost_usd);
  return {
    agent: runs[0].agent,
    day: dayOf(runs[0]),
    runs: runs.length,
    successes: runs.filter(({ status }) => status === 'success').length,
    unpriced: costs.filter((cost) => cost === null).length,
    cost_usd: costs.reduce((sum: number, cost) => sum + (cost ?? 0), 0),
  };
}

function toSessionRow(runs: Runs): Tables['edd_sessions'] {
  const { agent, session_id: id, id: last_run, created_at } = runs[0];
  return { agent, id, last_run, runs: runs.length, created_at, updated_at: created_at };
}

function replacing<Column extends string>(...columns: Column[]): Record<Column, RawBuilder<never>> {
  return Object.fromEntries(columns.map((column) => [column, sql.ref(`excluded.${column}`)])) as never;
}

function adding<Column extends string>(
  table: string,
  ...columns: Column[]
): Record<Column, RawBuilder<never>> {
  return Object.fromEntries(
    columns.map((column) => [column, sql.raw(`${table}.${column} + excluded.${column}`)]),
  ) as never;
}

function weigh({ event, runs = [] }: Change): number {
  return (
    1 + runs.reduce((size, { message }) => size + (message?.length ?? 0), event?.size ?? 0) / BYTES_PER_WEIGHT
  );
}

export function openWriter(db: Db): Writer {
  // The key of this table is what stops a server that has lost a session from writing to it.
  const addEvents = inserter((rows: EventRow[]) => db.insertInto('edd_events').values(rows));
  const putRuns = inserter((rows: RunRow[]) =>
    db
      .insertInto('edd_runs')
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .columns(['agent', 'id'])
          .doUpdateSet(
            replacing('status', 'started_at', 'ended_at', 'first_seq', 'usage', 'error', 'message'),
          )
          // An arrival that is stored again, because its first commit's answer was lost, changes nothing.
          .where('excluded.status', '<>', 'queued'),
      ),
  );
  const touchSessions = inserter((rows: Tables['edd_sessions'][]) =>
    db
      .insertInto('edd_sessions')
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .columns(['agent', 'id'])
          .doUpdateSet({ ...replacing('last_run', 'updated_at'), ...adding('edd_sessions', 'runs') }),
      ),
  );
  const addToDays = inserter((rows: DayRow[]) =>
    db
      .insertInto('edd_days')
      .values(rows)
      .onConflict((conflict) =>
        conflict
          .columns(['agent', 'day'])
          .doUpdateSet(adding('edd_days', 'runs', 'successes', 'unpriced', 'cost_usd')),
      ),
  );

  function commit(changes: Change[]): Promise<void> {
    const events = changes.flatMap(({ event }) => event ?? []);
    const runs = changes.flatMap((change) => change.runs ?? []);
    const started = runs.filter(({ status, topic }) => status === 'running' && topic === null);
    return db.transaction().execute(async (transaction) => {
      await addEvents(transaction, events);
      await putRuns(transaction, [...new Map(runs.map((run) => [run.id, run])).values()]);
      await touchSessions(
        transaction,
        sortedGroups(started, (run) => run.agent + run.session_id).map(toSessionRow),
      );
      await addToDays(
        transaction,
        sortedGroups(runs.filter(dayOf), (run) => run.agent + dayOf(run)).map(toDayRow),
      );
    });
  }

  const enqueue = batched(async (changes: Change[]) => {
    const failures = new Map<Change, unknown>();
    for (const change of changes) if (change.chain?.failure) failures.set(change, change.chain.failure);
    const sound = changes.filter((change) => !failures.has(change));
    // When the batch fails each chain is tried alone, so that one refused write costs no other run.
    const commitAlone = (group: Change[]): Promise<void> =>
      commit(group).catch((error: unknown) => {
        for (const change of group) {
          failures.set(change, error);
          if (change.chain) change.chain.failure = error;
        }
      });
    await commit(sound).catch(() =>
      Promise.all([...groupBy(sound, ({ chain }) => chain).values()].map(commitAlone)),
    );
    return failures;
  });

  return {
    write: (change) => enqueue(change, { weight: weigh(change), patient: change.event?.type === 'run.step' }),
    endQueued: (ended) =>
      db.transaction().execute(async (transaction) => {
        const { agent, id, status, ended_at, error } = ended;
        const { numUpdatedRows } = await transaction
          .updateTable('edd_runs')
          .set({ status, ended_at, error })
          .where((row) => row.and({ agent, id, status: 'queued' }))
          .executeTakeFirstOrThrow();
        if (numUpdatedRows > 0) await addToDays(transaction, [toDayRow([ended])]);
        return numUpdatedRows > 0;
      }),
  };
}
