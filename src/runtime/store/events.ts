import type { LogHead } from '../turn.ts';
import type { EventPage, SessionEvent, SessionPage } from '../wire.ts';
import { firstRow } from './compiled.ts';
import { toEvent } from './rows.ts';
import type { Db } from './schema.ts';

export const MAX_PAGE = 1000;
/** A page ends early once it holds this many characters of data. */
const PAGE_SIZE = 2 ** 20;

export interface SessionKey {
  agent: string;
  session: string;
}

export interface PageQuery {
  before?: string;
  limit?: number;
}

export interface EventQueries {
  head(key: SessionKey): Promise<LogHead | undefined>;
  events(key: SessionKey, after: number, limit?: number): Promise<EventPage>;
  latest(key: SessionKey, type: string, count: number): Promise<SessionEvent[]>;
  sessions(agent: string, query?: PageQuery): Promise<SessionPage>;
}

export function eventQueries(db: Db): EventQueries {
  const log = ({ agent, session }: SessionKey) =>
    db.selectFrom('edd_events').where('agent', '=', agent).where('session_context_id', '=', session);
  const head = firstRow(db, (agent: string, session: string) =>
    log({ agent, session }).select(['seq', 'type', 'turn_id', 'run_id']).orderBy('seq', 'desc').limit(1),
  );

  return {
    head: ({ agent, session }) => head(agent, session),

    async events(key, after, limit = MAX_PAGE) {
      const rest = log(key).where('seq', '>', after).orderBy('seq');
      const sizes = await rest
        .select('size')
        .limit(limit + 1)
        .execute();
      let count = 0;
      for (let total = 0; count < Math.min(limit, sizes.length) && total < PAGE_SIZE; count++)
        total += sizes[count]?.size ?? 0;
      const rows = count > 0 ? await rest.selectAll().limit(count).execute() : [];
      return { events: rows.map(toEvent), next: (count < sizes.length && rows.at(-1)?.seq) || null };
    },

    async latest(key, type, count) {
      const rows = await log(key)
        .where('type', '=', type)
        .selectAll()
        .orderBy('seq', 'desc')
        .limit(count)
        .execute();
      return rows.reverse().map(toEvent);
    },

    async sessions(agent, { before, limit = 50 } = {}) {
      const rows = await db
        .selectFrom('edd_sessions')
        .select(['id', 'runs', 'created_at', 'updated_at', 'last_run'])
        .where('agent', '=', agent)
        .$if(before !== undefined, (query) => query.where('last_run', '<', before as string))
        .orderBy('last_run', 'desc')
        .limit(limit + 1)
        .execute();
      const sessions = rows.slice(0, limit).map(({ last_run: _, ...session }) => session);
      return { sessions, next: (rows.length > limit && rows[limit - 1]?.last_run) || null };
    },
  };
}
