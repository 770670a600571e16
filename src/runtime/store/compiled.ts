// Building a query takes Kysely longer than running it takes SQLite, so those that every turn needs are built once.
import type { Compilable, CompiledQuery } from 'kysely';
import type { Db } from './schema.ts';

/** Few sizes of statement, so that each is prepared once. */
const CHUNK_SIZES = [32, 8, 4, 2, 1];

function withValues<Row>(query: CompiledQuery<Row>, values: unknown[]): CompiledQuery<Row> {
  return { ...query, parameters: values.concat(query.parameters.slice(values.length)) };
}

/** The first row of a query whose leading parameters are the arguments of `build`, in their order. */
export function firstRow<Args extends string[], Row>(
  db: Db,
  build: (...args: Args) => Compilable<Row>,
): (...args: Args) => Promise<Row | undefined> {
  let query: CompiledQuery<Row> | undefined;
  return async (...args) => {
    query ??= build(...args).compile();
    return (await db.executeQuery(withValues(query, args))).rows[0];
  };
}

/** Inserts any number of rows. They must all have the same columns. */
export function inserter<Row extends object>(
  build: (rows: Row[]) => Compilable,
): (transaction: Db, rows: Row[]) => Promise<void> {
  const shapes = new Map<number, { query: CompiledQuery; columns: (keyof Row)[] }>();
  return async (transaction, rows) => {
    let from = 0;
    for (const size of CHUNK_SIZES) {
      for (; from + size <= rows.length; from += size) {
        const chunk = rows.slice(from, from + size);
        const shape = shapes.get(size) ?? {
          query: build(chunk).compile(),
          columns: Object.keys(chunk[0] as Row) as (keyof Row)[],
        };
        shapes.set(size, shape);
        const values: unknown[] = [];
        for (const row of chunk) for (const column of shape.columns) values.push(row[column]);
        await transaction.executeQuery(withValues(shape.query, values));
      }
    }
  };
}
