import { expect, test } from 'vitest';
import { guardedSql } from './sql-guard.ts';

test.each([
  "SELECT 'it''s; DELETE -- $1', \"update\" FROM 温度",
  '(SELECT 1) UNION (SELECT 2)',
  'with recent as (select 1) select * from recent',
  'EXPLAIN (ANALYZE, FORMAT JSON) SELECT 1',
  'SHOW CREATE TABLE readings',
  "TQL EVAL (0, 10, '5s') rate(heat[1m])",
])('runs %s', (sql) => {
  expect(guardedSql(`/* why */ ${sql}; -- done`, false)).toBe(sql);
});

test.each([
  ['', 'empty'],
  ['/* */ delete FROM t', 'read-only'],
  ['SELECT 1 -- x\r; DROP TABLE t', 'more than one'],
  ['EXPLAIN ANALYZE INSERT INTO t VALUES (1)', 'read-only'],
  ['SELECT * INTO copied FROM t', 'read-only'],
  ["SELECT E'\\'', 1; DROP TABLE t; --'", 'backslash'],
  ['SELECT $$x$$', '$'],
  ["SELECT 'open", 'never closed'],
])('refuses %j when read-only', (sql, reason) => {
  expect(() => guardedSql(sql, false)).toThrow(reason);
});

test.each([
  'SET statement_timeout = 0',
  'COMMIT',
  'TRUNCATE t',
  "COPY t TO 'out.csv'",
  "ADMIN flush_table('t')",
  'SELECT * INTO copied FROM t',
  'SELECT pg_catalog."pg_terminate_backend"(1)',
  "SELECT set_config('role', 'other', false)",
  'SELECT U&"set\\005fconfig"()',
])('refuses %s even with writes allowed', (sql) => {
  expect(() => guardedSql(sql, true)).toThrow('was not run');
});
