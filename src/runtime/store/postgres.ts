import { unescape as unescapeText } from 'node:querystring';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { rememberSecret } from '../../core/secrets.ts';
import type { Db } from './schema.ts';

const MIGRATION_LOCK = 0x656464;

export function openPostgres(url: URL): { db: Db; pool: pg.Pool } {
  for (const secret of [url.password, unescapeText(url.password), url.searchParams.get('password')])
    rememberSecret(secret ?? undefined);
  const pool = new pg.Pool({
    connectionString: url.href,
    application_name: 'edd',
    max: 10,
    keepAlive: true,
    connectionTimeoutMillis: 10_000,
    query_timeout: 30_000,
    // A server that freezes inside a transaction must not hold up the others.
    idle_in_transaction_session_timeout: 5000,
  });
  // A broken connection fails its query, or is replaced while idle. Neither may end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return { db: new Kysely({ dialect: new PostgresDialect({ pool }) }), pool };
}

/** Keeps other servers from making tables at the same time. The lock ends with its connection. */
export async function whileLocked<T>(pool: pg.Pool, work: () => Promise<T>): Promise<T> {
  const client = await pool.connect();
  try {
    await client.query('select pg_advisory_lock($1)', [MIGRATION_LOCK]);
    return await work();
  } finally {
    client.release(true);
  }
}
