// Deleting history, a little at a time, so that the server goes on answering.
import { setImmediate } from 'node:timers/promises';
import { type RawBuilder, type SqlBool, sql } from 'kysely';
import { firstIdAt } from '../ids.ts';
import { TRIGGERED_SESSION } from './rows.ts';
import type { Db, Tables } from './schema.ts';

const CHUNK = 500;

export interface RemovalQueries {
  /** Removes the agent with all its history. */
  removeAgent(agent: string): Promise<void>;
  /** Removes the runs that came and ended before `time`, and the sessions not used since. */
  removeBefore(agent: string, time: Date): Promise<void>;
}

export function removalQueries(db: Db): RemovalQueries {
  async function removeRows(table: keyof Tables, key: string, where: RawBuilder<SqlBool>): Promise<void> {
    const [from, columns] = [sql.table(table), sql.raw(key)];
    const chunk = sql`delete from ${from} where (${columns}) in (select ${columns} from ${from} where ${where} limit ${CHUNK})`;
    while ((await chunk.execute(db)).numAffectedRows) await setImmediate();
  }

  /** A session goes in one step, so that its log is whole or absent. */
  function removeIdleSession(agent: string, cutoff: string): Promise<boolean> {
    return db.transaction().execute(async (transaction) => {
      const busy = transaction
        .selectFrom('edd_runs')
        .select('session_id')
        .where('agent', '=', agent)
        .where('status', 'in', ['queued', 'running']);
      const idle = await transaction
        .selectFrom('edd_sessions')
        .select('id')
        .where('agent', '=', agent)
        .where('last_run', '<', cutoff)
        .where('id', 'not in', busy)
        .limit(1)
        .executeTakeFirst();
      if (!idle) return false;
      await transaction
        .deleteFrom('edd_events')
        .where((row) => row.and({ agent, session_context_id: idle.id }))
        .execute();
      await transaction
        .deleteFrom('edd_sessions')
        .where((row) => row.and({ agent, id: idle.id }))
        .execute();
      return true;
    });
  }

  function removeOldRuns(agent: string, time: Date): Promise<boolean> {
    return db.transaction().execute(async (transaction) => {
      const old = transaction
        .selectFrom('edd_runs')
        .where('agent', '=', agent)
        .where('id', '<', firstIdAt(time))
        .where('ended_at', '<', time.toISOString())
        .orderBy('id')
        .limit(CHUNK / 5);
      await transaction
        .deleteFrom('edd_events')
        .where('agent', '=', agent)
        .where(
          'session_context_id',
          'in',
          old.select(sql<string>`${sql.lit(TRIGGERED_SESSION)} || id`.as('session')),
        )
        .execute();
      const { numDeletedRows } = await transaction
        .deleteFrom('edd_runs')
        .where('agent', '=', agent)
        .where('id', 'in', old.select('id'))
        .executeTakeFirstOrThrow();
      return numDeletedRows > 0;
    });
  }

  return {
    async removeAgent(agent) {
      const owned = sql<SqlBool>`agent = ${agent}`;
      await removeRows('edd_runs', 'agent, id', owned);
      await removeRows('edd_sessions', 'agent, id', owned);
      await removeRows('edd_events', 'agent, session_context_id, seq', owned);
      for (const table of ['edd_days', 'edd_subscriptions'] as const)
        await db.deleteFrom(table).where(owned).execute();
      await db.deleteFrom('edd_agents').where('key', '=', agent).execute();
    },
    async removeBefore(agent, time) {
      while (await removeOldRuns(agent, time)) await setImmediate();
      while (await removeIdleSession(agent, firstIdAt(time))) await setImmediate();
    },
  };
}
