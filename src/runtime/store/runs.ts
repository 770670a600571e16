import { sql } from 'kysely';
import type { AgentStats, RunPage, RunStatus } from '../wire.ts';
import { firstRow } from './compiled.ts';
import type { PageQuery, SessionKey } from './events.ts';
import { toRun } from './rows.ts';
import type { Db, RunRow } from './schema.ts';

const LISTED = [
  'agent',
  'id',
  'session_id',
  'topic',
  'status',
  'attempt',
  'preview',
  'created_at',
  'started_at',
  'ended_at',
  'first_seq',
  'usage',
  'error',
] as const;

export interface RunQuery extends PageQuery {
  status?: RunStatus;
}

export interface RunQueries {
  run(agent: string, id: string): Promise<RunRow | undefined>;
  runs(agent: string, query?: RunQuery): Promise<RunPage>;
  /** The session's oldest run that has not ended. */
  nextRun(key: SessionKey): Promise<RunRow | undefined>;
  /** The sessions of the oldest runs in a status. */
  sessionsWith(agent: string, status: RunStatus, limit: number): Promise<string[]>;
  queued(agent: string): Promise<{ messages: number; triggered: number }>;
  totals(agent: string): Promise<AgentStats>;
}

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export function runQueries(db: Db): RunQueries {
  const runsOf = (agent: string) => db.selectFrom('edd_runs').where('agent', '=', agent);
  const nextRun = firstRow(db, (agent: string, session: string) =>
    runsOf(agent)
      .where('session_id', '=', session)
      .where('ended_at', 'is', null)
      .selectAll()
      .orderBy('id')
      .limit(1),
  );

  return {
    run: (agent, id) => runsOf(agent).where('id', '=', id).selectAll().executeTakeFirst(),

    async runs(agent, { status, before, limit = 50 } = {}) {
      const rows = await runsOf(agent)
        .select(LISTED)
        .$if(status !== undefined, (query) => query.where('status', '=', status as RunStatus))
        .$if(before !== undefined, (query) => query.where('id', '<', before as string))
        .orderBy('id', 'desc')
        .limit(limit + 1)
        .execute();
      return {
        runs: rows.slice(0, limit).map(toRun),
        next: (rows.length > limit && rows[limit - 1]?.id) || null,
      };
    },

    nextRun: ({ agent, session }) => nextRun(agent, session),

    async sessionsWith(agent, status, limit) {
      const rows = await runsOf(agent)
        .where('status', '=', status)
        .select('session_id')
        .orderBy('id')
        .limit(limit)
        .execute();
      return rows.map(({ session_id }) => session_id);
    },

    async queued(agent) {
      const { all, triggered } = await runsOf(agent)
        .where('status', '=', 'queued')
        .select(({ fn }) => [fn.countAll().as('all'), fn.count('topic').as('triggered')])
        .executeTakeFirstOrThrow();
      return { messages: Number(all) - Number(triggered), triggered: Number(triggered) };
    },

    async totals(agent) {
      const sums = await db
        .selectFrom('edd_days')
        .where('agent', '=', agent)
        .select(({ fn }) => [
          fn.sum('runs').as('runs'),
          fn.sum('successes').as('successes'),
          fn.sum('unpriced').as('unpriced'),
          fn.sum('cost_usd').as('cost'),
          fn.sum(sql`case when day = ${today()} then cost_usd end`).as('today'),
        ])
        .executeTakeFirstOrThrow();
      const { queued } = await runsOf(agent)
        .where('status', '=', 'queued')
        .select(({ fn }) => fn.countAll().as('queued'))
        .executeTakeFirstOrThrow();
      const runs = Number(sums.runs);
      return {
        total_runs: runs,
        success_rate: runs > 0 ? Number(sums.successes) / runs : null,
        total_cost_usd: Number(sums.unpriced) > 0 ? null : Number(sums.cost),
        today_cost_usd: Number(sums.today),
        queued: Number(queued),
      };
    },
  };
}
