// The tables, which are the same on SQLite and PostgreSQL. `agent` is always an agent's key, which a rename keeps.
import { type CreateTableBuilder, type Kysely, sql } from 'kysely';
import { DataSystemError } from '../errors.ts';
import type { Run, Session, SessionEvent } from '../wire.ts';

export interface AgentRow {
  key: string;
  name: string;
  /** From the project's root. */
  file: string;
  stopped: number;
  created_at: string;
}

export interface RunRow extends Omit<Run, 'usage' | 'error' | 'duration_ms'> {
  agent: string;
  /** A run's events are those of its session from here to the first that ends a run. */
  first_seq: number | null;
  /** JSON, as are the next two. */
  usage: string;
  error: string | null;
  /** Null once the run has started, when its first event holds it. */
  message: string | null;
}

export type EventRow = Omit<SessionEvent, 'data'> & { agent: string; size: number; data: string };

/** Totals of the runs that ended on a day, in UTC. Retention leaves them. */
export interface DayRow {
  agent: string;
  day: string;
  runs: number;
  successes: number;
  unpriced: number;
  cost_usd: number;
}

export interface Tables {
  edd_schema: { version: number };
  edd_agents: AgentRow;
  edd_runs: RunRow;
  edd_events: EventRow;
  edd_sessions: Session & { agent: string; last_run: string };
  edd_days: DayRow;
  /** What the broker's session of each client id is subscribed to. */
  edd_subscriptions: { agent: string; client_id: string; filter: string; qos: number };
}

export type Db = Kysely<Tables>;

type Columns = Record<string, 'text' | 'integer' | 'double precision'>;

function createTable(db: Db, name: keyof Tables, key: string[], columns: Columns): Promise<void> {
  let table: CreateTableBuilder<string, string> = db.schema.createTable(name);
  for (const [column, type] of Object.entries(columns)) table = table.addColumn(column, type);
  return table.addPrimaryKeyConstraint(`${name}_key`, key).execute();
}

const texts = (...names: string[]): Columns => Object.fromEntries(names.map((name) => [name, 'text']));

/** Only ever appended to. A store's version is the number of these that it has had. */
const MIGRATIONS: ((db: Db) => Promise<void>)[] = [
  async (db) => {
    await createTable(db, 'edd_agents', ['key'], {
      ...texts('key', 'name', 'file', 'created_at'),
      stopped: 'integer',
    });
    await createTable(db, 'edd_runs', ['agent', 'id'], {
      attempt: 'integer',
      first_seq: 'integer',
      ...texts('agent', 'id', 'session_id', 'topic', 'status', 'created_at', 'started_at', 'ended_at'),
      ...texts('preview', 'usage', 'error', 'message'),
    });
    await createTable(db, 'edd_events', ['agent', 'session_context_id', 'seq'], {
      seq: 'integer',
      size: 'integer',
      schema_version: 'integer',
      ...texts(
        'agent',
        'session_context_id',
        'turn_id',
        'run_id',
        'event_id',
        'source',
        'type',
        'created_at',
        'data',
      ),
    });
    await createTable(db, 'edd_sessions', ['agent', 'id'], {
      ...texts('agent', 'id', 'last_run', 'created_at', 'updated_at'),
      runs: 'integer',
    });
    await createTable(db, 'edd_days', ['agent', 'day'], {
      ...texts('agent', 'day'),
      runs: 'integer',
      successes: 'integer',
      unpriced: 'integer',
      cost_usd: 'double precision',
    });
    await createTable(db, 'edd_subscriptions', ['agent', 'client_id'], {
      ...texts('agent', 'client_id', 'filter'),
      qos: 'integer',
    });
    const index = (name: string) => db.schema.createIndex(name);
    await index('edd_agents_name').unique().on('edd_agents').column('name').execute();
    await index('edd_runs_status').on('edd_runs').columns(['agent', 'status', 'id']).execute();
    await index('edd_runs_open')
      .on('edd_runs')
      .columns(['agent', 'session_id', 'id'])
      .where(sql.ref('ended_at'), 'is', null)
      .execute();
    await index('edd_sessions_used').on('edd_sessions').columns(['agent', 'last_run']).execute();
  },
];

/** Throws if a later edd wrote the store. */
export async function schemaVersion(db: Db): Promise<number> {
  const { version = 0 } = (await db.selectFrom('edd_schema').select('version').executeTakeFirst()) ?? {};
  if (version <= MIGRATIONS.length) return version;
  throw new DataSystemError(
    `The store has version ${version}, and this edd knows up to ${MIGRATIONS.length}.`,
    {
      hint: 'A newer edd wrote it. Upgrade edd-agent-tools; nothing was changed.',
    },
  );
}

/** All or nothing. */
export function migrate(db: Db): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    await transaction.schema
      .createTable('edd_schema')
      .ifNotExists()
      .addColumn('version', 'integer')
      .execute();
    const due = MIGRATIONS.slice(await schemaVersion(transaction));
    if (due.length === 0) return;
    for (const migration of due) await migration(transaction);
    await transaction.deleteFrom('edd_schema').execute();
    await transaction.insertInto('edd_schema').values({ version: MIGRATIONS.length }).execute();
  });
}
