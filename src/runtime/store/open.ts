import { join, resolve } from 'node:path';
import type { Pool } from 'pg';
import { codeOf, EddError, isEddError, messageOf } from '../../core/errors.ts';
import { isFile } from '../../core/files.ts';
import { dataDir, envValue, type Project } from '../../core/project.ts';
import { redact } from '../../core/secrets.ts';
import { DataSystemError } from '../errors.ts';
import { type AgentQueries, agentQueries } from './agents.ts';
import { type EventQueries, eventQueries } from './events.ts';
import { type RemovalQueries, removalQueries } from './removal.ts';
import { type RunQueries, runQueries } from './runs.ts';
import { type Db, migrate, schemaVersion } from './schema.ts';
import { openWriter, type Writer } from './writer.ts';

/** Every method rejects with a `DataSystemError` when the database does. */
export interface Store extends AgentQueries, EventQueries, RunQueries, RemovalQueries, Writer {
  close(): Promise<void>;
  /** There when the store is PostgreSQL, which other servers may share. */
  pool?: Pool;
}

export interface StoreOptions {
  /** A postgres:// URL or the path of a SQLite file. By default EDD_DATABASE, or else .edd/edd.db. */
  database?: string;
  /** Takes no lock and changes nothing, so it works beside a server. */
  readOnly?: boolean;
}

interface Connection {
  db: Db;
  pool?: Pool;
  migrate(): Promise<void>;
  unlock?(): void;
}

export function storeFailure(error: unknown): EddError {
  if (isEddError(error)) return error;
  return new DataSystemError(redact(`The store failed: ${messageOf(error) || codeOf(error)}.`), {
    incomplete: true,
    hint: 'Check the database, and the space on its disk.',
    cause: error,
  });
}

async function connect(
  project: Project,
  { database = envValue(project, 'EDD_DATABASE'), readOnly }: StoreOptions,
): Promise<Connection> {
  if (database?.includes('://')) {
    if (!/^postgres(ql)?:/i.test(database) || !URL.canParse(database)) {
      const hint = 'Give postgres://user:password@host/database, or the path of a SQLite file.';
      throw new EddError('USAGE', "The database's address cannot be read.", { hint });
    }
    const { openPostgres, whileLocked } = await import('./postgres.ts');
    const { db, pool } = openPostgres(new URL(database));
    return { db, pool, migrate: () => whileLocked(pool, () => migrate(db)) };
  }
  const file = database ? resolve(database) : join(dataDir(project), 'edd.db');
  if (readOnly && !isFile(file))
    throw new EddError('NO_HISTORY', 'No agent has run here yet.', {
      file,
      hint: 'Start the agents with: edd serve',
    });
  const { lockStore, openSqlite } = await import('./sqlite.ts');
  const unlock = readOnly ? undefined : lockStore(file);
  try {
    const db = openSqlite(file);
    return { db, unlock, migrate: () => migrate(db) };
  } catch (error) {
    unlock?.();
    throw new DataSystemError(`The store cannot be opened: ${messageOf(error)}.`, { file, cause: error });
  }
}

function rethrow(error: unknown): never {
  throw storeFailure(error);
}

export async function openStore(project: Project, options: StoreOptions = {}): Promise<Store> {
  const connection = await connect(project, options).catch(rethrow);
  const { db, pool, unlock } = connection;
  const close = (): Promise<void> => db.destroy().finally(unlock);
  try {
    await (options.readOnly ? schemaVersion(db) : connection.migrate());
  } catch (error) {
    await close();
    rethrow(error);
  }
  const methods = {
    ...agentQueries(db),
    ...eventQueries(db),
    ...runQueries(db),
    ...removalQueries(db),
    ...openWriter(db),
    close,
  };
  const guarded = Object.entries(methods).map(
    ([name, method]: [string, (...args: never[]) => Promise<unknown>]) => [
      name,
      (...args: never[]) => method(...args).catch(rethrow),
    ],
  );
  return { ...(Object.fromEntries(guarded) as typeof methods), pool };
}
