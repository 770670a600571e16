import type { Pool, PoolClient, PoolConfig } from 'pg';
import { codeOf, EddError, isEddError, messageOf } from '../../core/errors.ts';
import { truncate } from '../../core/text.ts';
import { abortable } from '../../models/abort.ts';
import type { Connector } from './connector.ts';
import { TIME_UP, withDeadline } from './deadline.ts';
import { connectorFailure } from './failure.ts';
import { fetchRows, type SqlResult } from './sql-rows.ts';

const MAX_CONNECTIONS = 8;
/** The server's own timeout comes first, since it also stops the work. */
const GRACE_MS = 1000;
const QUERY_CANCELED = '57014';
/** The classes of SQLSTATE that are about the server or the connection, not the statement. */
const OUTAGE = /^(08|53|57P|58)/;

export interface SqlLimits {
  maxRows: number;
  allowWrites: boolean;
  timeoutS: number;
}

export interface Database {
  /** Takes a statement that `guardedSql` gave. */
  query(sql: string, signal: AbortSignal): Promise<SqlResult>;
  close(): Promise<void>;
}

/** The driver would fill what the address leaves out from PG* variables, and send that password to any host. */
function poolConfig({ host, port, url, username, password, tls }: Connector): PoolConfig {
  const mode = url.searchParams.get('sslmode') ?? url.searchParams.get('ssl') ?? 'disable';
  const encrypted = tls.ca || tls.cert || !['disable', 'false', '0'].includes(mode);
  const user = username ?? url.searchParams.get('user') ?? undefined;
  return {
    host,
    port,
    user,
    password: () => password ?? url.searchParams.get('password') ?? '',
    database: decodeURIComponent(url.pathname.slice(1)) || user,
    options: url.searchParams.get('options') ?? undefined,
    ssl: encrypted ? { ...tls } : false,
    application_name: 'edd',
  };
}

/** Each statement has a connection of its own, so no setting, lock or temporary table outlives it. */
export function openDatabase(connector: Connector, { maxRows, allowWrites, timeoutS }: SqlLimits): Database {
  const timeoutMs = Math.ceil(timeoutS * 1000);
  let pool: Promise<Pool> | undefined;

  async function connect(signal: AbortSignal): Promise<PoolClient> {
    pool ??= import('pg').then(({ default: pg }) => {
      const limits = { max: MAX_CONNECTIONS, connectionTimeoutMillis: timeoutMs + GRACE_MS };
      // Only a connection that is already closing reports to the pool.
      return new pg.Pool({ ...poolConfig(connector), ...limits }).on('error', () => {});
    });
    const connecting = (await pool).connect();
    try {
      return await abortable(connecting, signal);
    } catch (error) {
      connecting.then((client) => client.release(true)).catch(() => {});
      throw signal.aborted ? error : connectorFailure(connector, 'could not be reached', error);
    }
  }

  async function run(client: PoolClient, sql: string): Promise<SqlResult> {
    await client.query(allowWrites ? 'BEGIN' : 'BEGIN READ ONLY');
    await client.query(`SET statement_timeout = ${timeoutMs}`);
    return fetchRows(client, sql, { maxRows, commit: allowWrites });
  }

  /** What the model can put right goes back to it. An outage ends the run. */
  function explain(error: unknown): EddError {
    if (isEddError(error)) return error;
    if (error === TIME_UP) return connectorFailure(connector, `gave no answer in ${timeoutS} s`);
    const code = codeOf(error) ?? '';
    if (code === QUERY_CANCELED)
      return new EddError('SQL_TIMEOUT', `The statement was stopped after ${timeoutS} s.`);
    const { severity, hint } = error as { severity?: string; hint?: string };
    if (!severity || OUTAGE.test(code)) return connectorFailure(connector, 'failed', error);
    return new EddError('SQL_FAILED', `The database said: ${truncate(messageOf(error), 2000)}`, { hint });
  }

  return {
    async query(sql, signal) {
      const client = await connect(signal);
      const broken = new Promise<never>((_, reject) => client.on('error', reject));
      try {
        return await withDeadline(timeoutMs + GRACE_MS, signal, (limit) =>
          abortable(Promise.race([run(client, sql), broken]), limit),
        );
      } catch (error) {
        throw signal.aborted ? signal.reason : explain(error);
      } finally {
        client.release(true);
      }
    },
    async close() {
      const open = pool;
      pool = undefined;
      await (await open)?.end();
    },
  };
}
