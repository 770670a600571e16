// All that runs write, in as few commits as can be.
import { type RawBuilder, sql } from 'kysely';
import { groupBy } from '../../core/collections.ts';
import type { Usage } from '../../core/usage.ts';
import { batched } from '../batched.ts';
import type { DayRow, Db, EventRow, RunRow, Tables } from './schema.ts';

/** Few sizes of statement, so that each is prepared once. */
const CHUNK_SIZES = [64, 16, 4, 1];
/** A commit holds up to 1,000 changes or about 8 MB, so that it never stalls the server for long. */
const BYTES_PER_WEIGHT = 8000;

/** Stored whole or not at all. */
export interface Change {
  event?: EventRow;
  /** Each replaces the run's row. */
  runs?: RunRow[];
  /** Once a change of a chain fails, so do all later ones: a log must have no gap. */
  chain?: { failure?: unknown };
}

function* chunks<Row>(rows: Row[]): Generator<Row[]> {
  let from = 0;
  for (const size of CHUNK_SIZES)
    for (; from + size <= rows.length; from += size) yield rows.slice(from, from + size);
}

/** In the order of their keys, so that two servers take row locks in one order. */
function sortedGroups(runs: RunRow[], keyOf: (run: RunRow) => string): [RunRow, ...RunRow[]][] {
  const groups = [...groupBy(runs, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1));
  return groups.map(([, group]) => group as [RunRow, ...RunRow[]]);
}

function replacing<Column extends string>(...columns: Column[]): Record<Column, RawBuilder<never>> {
  return Object.fromEntries(columns.map((column) => [column, sql.ref(`excluded.${column}`)])) as never;
}

function adding<Column extends string>(
  table: string,
  ...columns: Column[]
): Record<Column, RawBuilder<never>> {
  const sum = (column: string): RawBuilder<unknown> => sql.raw(`${table}.${column} + excluded.${column}`);
  return Object.fromEntries(columns.map((column) => [column, sum(column)])) as never;
}

const RUN_UPDATE = replacing('status', 'started_at', 'ended_at', 'first_seq', 'usage', 'error', 'message');
const SESSION_UPDATE = { ...replacing('last_run', 'updated_at'), ...adding('edd_sessions', 'runs') };
const DAY_UPDATE = adding('edd_days', 'runs', 'successes', 'unpriced', 'cost_usd');

function dayOf({ ended_at }: RunRow): string {
  return ended_at?.slice(0, 10) ?? '';
}

export async function addToTotals(db: Db, ended: RunRow[]): Promise<void> {
  const days = sortedGroups(ended, (run) => run.agent + dayOf(run)).map((runs): DayRow => {
    const costs = runs.map(({ usage }) => (JSON.parse(usage) as Usage).cost_usd);
    return {
      agent: runs[0].agent,
      day: dayOf(runs[0]),
      runs: runs.length,
      successes: runs.filter(({ status }) => status === 'success').length,
      unpriced: costs.filter((cost) => cost === null).length,
      cost_usd: costs.reduce((sum: number, cost) => sum + (cost ?? 0), 0),
    };
  });
  for (const rows of chunks(days)) {
    await db
      .insertInto('edd_days')
      .values(rows)
      .onConflict((conflict) => conflict.columns(['agent', 'day']).doUpdateSet(DAY_UPDATE))
      .execute();
  }
}

async function apply(db: Db, changes: Change[]): Promise<void> {
  // The key of this table is what stops a server that has lost a session from writing to it.
  for (const rows of chunks(changes.flatMap(({ event }) => event ?? [])))
    await db.insertInto('edd_events').values(rows).execute();

  const runs = changes.flatMap((change) => change.runs ?? []);
  for (const rows of chunks([...new Map(runs.map((run) => [run.id, run])).values()])) {
    await db
      .insertInto('edd_runs')
      .values(rows)
      // An arrival that is stored again, because its first commit's answer was lost, changes nothing.
      .onConflict((conflict) =>
        conflict.columns(['agent', 'id']).doUpdateSet(RUN_UPDATE).where('excluded.status', '<>', 'queued'),
      )
      .execute();
  }

  const started = runs.filter(({ status, topic }) => status === 'running' && topic === null);
  const sessions = sortedGroups(started, (run) => run.agent + run.session_id).map(
    (group): Tables['edd_sessions'] => {
      const { agent, session_id: id, id: last_run, created_at } = group[0];
      return { agent, id, last_run, runs: group.length, created_at, updated_at: created_at };
    },
  );
  for (const rows of chunks(sessions)) {
    await db
      .insertInto('edd_sessions')
      .values(rows)
      .onConflict((conflict) => conflict.columns(['agent', 'id']).doUpdateSet(SESSION_UPDATE))
      .execute();
  }
  await addToTotals(db, runs.filter(dayOf));
}

function weigh({ event, runs = [] }: Change): number {
  return (
    1 + runs.reduce((size, { message }) => size + (message?.length ?? 0), event?.size ?? 0) / BYTES_PER_WEIGHT
  );
}

/** The returned function resolves once its change is durable. */
export function openWriter(db: Db): (change: Change) => Promise<void> {
  const commit = (changes: Change[]): Promise<void> =>
    db.transaction().execute((transaction) => apply(transaction, changes));

  return batched(async (changes: Change[]) => {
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
  }, weigh);
}
