import type { PoolClient, QueryResult } from 'pg';
import { EddError } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';

/** What a model is given of one result, in characters. */
const MAX_RESULT = 100_000;
/** The driver holds a whole row in memory before anything can look at it. */
const MAX_RECEIVED_MIB = 16;

const BOOLEAN = 16;
/** int8, int2, int4, float4, float8 and numeric. */
const NUMBERS = [20, 21, 23, 700, 701, 1700];

/** A value stays the server's text unless JSON holds it exactly, so no time moves zone and no digit is lost. */
function getTypeParser(oid: number): (text: string) => Json {
  if (oid === BOOLEAN) return (text) => text.startsWith('t');
  if (!NUMBERS.includes(oid)) return (text) => text;
  return (text) => (JSON.stringify(Number(text)) === text ? Number(text) : text);
}

export interface SqlResult {
  columns?: string[];
  rows?: Json[][];
  /** Why there are more rows than these. */
  truncated?: string;
  rows_changed?: number;
}

/** Runs a statement and takes only the rows that fit. With `commit`, it resolves once its writes are stored. */
export async function fetchRows(
  client: PoolClient,
  sql: string,
  { maxRows, commit }: { maxRows: number; commit: boolean },
): Promise<SqlResult> {
  const { default: Cursor } = await import('pg-cursor');
  const cursor = client.query(new Cursor<Json[]>(sql, [], { rowMode: 'array', types: { getTypeParser } }));
  const rows: Json[][] = [];
  let truncated: string | undefined;
  let [seen, length, received] = [0, 0, 0];

  const { fields, command, rowCount, finished } = await new Promise<QueryResult & { finished: boolean }>(
    (resolve, reject) => {
      client.connection.stream.on('data', (chunk: Buffer) => {
        received += chunk.length;
        if (received <= MAX_RECEIVED_MIB * 2 ** 20) return;
        const hint = 'Select fewer or shorter columns.';
        reject(new EddError('SQL_TOO_LARGE', `The result is over ${MAX_RECEIVED_MIB} MiB.`, { hint }));
      });
      cursor.on('row', (row: Json[], result: QueryResult) => {
        if (++seen > maxRows) truncated ??= `There are more than ${maxRows} rows.`;
        if (!truncated) length += JSON.stringify(row).length + 1;
        if (length > MAX_RESULT) truncated ??= `The result is longer than ${MAX_RESULT} characters.`;
        if (!truncated) rows.push(row);
        // Some servers ignore the row limit of a request. Closing the connection is what stops those.
        else if (!commit || seen > maxRows + 1) resolve({ ...result, finished: false });
      });
      cursor.read(maxRows + 1, (error, _, result) =>
        error ? reject(error) : resolve({ ...result, finished: true }),
      );
    },
  );
  if (commit && finished) {
    await cursor.close();
    await client.query('COMMIT');
  }
  const changed = commit && command && command !== 'SELECT' && !truncated;
  return {
    ...(fields.length > 0 && { columns: fields.map(({ name }) => name), rows, truncated }),
    ...(changed && rowCount !== null && { rows_changed: rowCount }),
  };
}
