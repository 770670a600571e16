import { closeSync, openSync } from 'node:fs';
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from 'kysely';
import Database from 'libsql';
import { memoize } from '../../core/collections.ts';
import { codeOf, EddError } from '../../core/errors.ts';
import type { Db } from './schema.ts';

/** A lock that the system holds, and so drops the moment its process dies. Returns how to release it. */
export function lockStore(file: string): () => void {
  const lock = new Database(`${file}.lock`);
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    throw new EddError('STORE_IN_USE', 'Another edd serve is using this store.', {
      file,
      hint: 'Stop that one, or give both --database postgres://... to share the work.',
    });
  }
  return () => void lock.close();
}

export function openSqlite(file: string): Db {
  // Conversations are private. SQLite gives its other files the mode of this one.
  closeSync(openSync(file, 'a', 0o600));
  const connection = new Database(file, { timeout: 5000 });
  // FULL waits for the disk at each commit, so that not even a power cut takes back what a client saw.
  connection.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
  const database = {
    // The store's statements have few shapes, and preparing one costs more than running it.
    prepare: memoize((text: string): SqliteStatement => {
      const statement = connection.prepare(text);
      return {
        reader: statement.columns().length > 0,
        all: (values) => statement.all(values),
        run: (values) => statement.run(values),
        iterate: (values) => statement.iterate(values),
      };
    }),
    get inTransaction() {
      return connection.inTransaction;
    },
    close() {
      connection.exec('PRAGMA wal_checkpoint(PASSIVE)');
      connection.close();
    },
  };
  return new Kysely({ dialect: new SqliteDialect({ database: database as SqliteDatabase }) });
}
