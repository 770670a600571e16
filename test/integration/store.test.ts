// One contract, on both stores.
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadProject } from '../../src/core/project.ts';
import { NO_USAGE } from '../../src/core/usage.ts';
import { openFeed } from '../../src/runtime/feed.ts';
import { openHistory } from '../../src/runtime/history.ts';
import { pgBossExchange } from '../../src/runtime/queue/pg-boss.ts';
import { localExchange } from '../../src/runtime/queue/queue.ts';
import { openStore } from '../../src/runtime/store/open.ts';
import { openPostgres } from '../../src/runtime/store/postgres.ts';
import { queuedRun, toEventRow } from '../../src/runtime/store/rows.ts';
import { openSqlite } from '../../src/runtime/store/sqlite.ts';
import { endedRun, openRunLog } from '../../src/runtime/stored-run.ts';
import { failedEnding, newEvent, takeTurn } from '../../src/runtime/turn.ts';
import { tempProject } from '../support/project.ts';
import { startPostgres } from '../support/services.ts';

describe.each(['SQLite', 'PostgreSQL'])('%s', (kind) => {
  async function setUp() {
    const { root, path } = tempProject();
    const project = loadProject(root, {});
    const postgres = kind === 'PostgreSQL' ? await startPostgres() : undefined;
    const database = postgres?.url ?? path('store.db');
    const store = await openStore(project, { database });
    const db = postgres ? openPostgres(new URL(database)).db : openSqlite(database);
    onTestFinished(async () => {
      await Promise.all([store.close(), db.destroy()]);
      await postgres?.close();
    });
    const { key: agent } = await store.addAgent('a', 'agents/a.toml');
    const backend = { store, feed: openFeed(store), exchange: localExchange() };

    /** A whole run, which costs `cost` and fails if its message says so. */
    async function run(message, session?, cost: number | null = 0) {
      const row = queuedRun(agent, { message, session });
      await store.write({ runs: [row] });
      const execute = async ({ record }) => {
        record({ type: 'llm_call', usage: { ...NO_USAGE, cost_usd: cost } });
        if (message === 'fail') throw new Error('Failed.');
        return { type: 'turn.completed', data: { value: message } };
      };
      await takeTurn(
        { execute },
        await openRunLog(backend, row, message),
        { runId: row.id, message, triggered: !session },
        10,
      );
      return row.id;
    }
    const event = (session, seq, data = null) =>
      toEventRow(
        agent,
        newEvent({ session_context_id: session, seq, turn_id: 't', run_id: 'r' }, { type: 'note', data }),
      );
    const count = async (table) =>
      Number((await sql`select count(*) as n from ${sql.table(table)}`.execute(db)).rows[0].n);
    return { project, database, store, db, agent, run, event, count };
  }

  test('runs are paged, filtered and totalled, and can be read beside the server', async () => {
    const { project, database, store, agent, run } = await setUp();
    const odd = { text: "\0 \ud800 日本語 '; drop table edd_runs; --" };
    const ids = [
      await run(odd, 's', 0.25),
      await run('fail', 's', 0.5),
      await run('other', "it's"),
      await run({ topic: 't', payload: 'p' }),
    ];
    expect(await store.totals(agent)).toEqual({
      total_runs: 4,
      success_rate: 0.75,
      total_cost_usd: 0.75,
      today_cost_usd: 0.75,
      queued: 0,
    });

    const history = await openHistory(project, database);
    const past = history.of('a');
    const first = await past.runs({ limit: 3 });
    const second = await past.runs({ limit: 3, before: first.next });
    expect([[...first.runs, ...second.runs].map(({ id }) => id), second.next]).toEqual([
      ids.toReversed(),
      null,
    ]);
    expect((await past.runs({ status: 'failed' })).runs).toMatchObject([
      { id: ids[1], error: { message: 'Failed.' } },
    ]);
    expect(await past.run(ids[0])).toMatchObject({ message: odd, reply: odd, timeline: { length: 4 } });
    const { sessions, next } = await past.sessions({ limit: 1 });
    expect([...sessions, ...(await past.sessions({ before: next })).sessions]).toMatchObject([
      { id: "it's", runs: 1 },
      { id: 's', runs: 2 },
    ]);
    await history.close();

    await run('unpriced', 's', null);
    expect(await store.totals(agent)).toMatchObject({ total_cost_usd: null, today_cost_usd: 0.75 });
  });

  test('a refused write leaves no gap after it, and costs no other session in its commit', async () => {
    const { store, agent, event } = await setUp();
    await store.write({ event: event('s', 1, 'first') });
    const [lost, sound] = [{}, {}];
    const write = (chain, ...args) =>
      store.write({ event: event(...args), chain }).then(
        () => 'stored',
        ({ code }) => code,
      );
    expect(await Promise.all([write(lost, 's', 1), write(sound, 't', 1), write(lost, 's', 2)])).toEqual([
      'DATA_SYSTEM_ERROR',
      'stored',
      'DATA_SYSTEM_ERROR',
    ]);
    expect(await write(lost, 's', 3)).toBe('DATA_SYSTEM_ERROR');
    expect((await store.events({ agent, session: 's' }, 0)).events).toMatchObject([{ data: 'first' }]);
  });

  test('a page of events is bounded in number and in size', async () => {
    const { store, agent, event } = await setUp();
    await Promise.all(
      Array.from({ length: 1005 }, (_, index) =>
        store.write({ event: event('s', index + 1, index < 1001 ? 'x' : 'x'.repeat(600_000)) }),
      ),
    );
    const next = async (after) => (await store.events({ agent, session: 's' }, after)).next;
    expect([await next(0), await next(1000), await next(1003), await next(9999)]).toEqual([
      1000,
      1003,
      null,
      null,
    ]);
  });

  test('a queued run ends once, and storing it again does not bring it back', async () => {
    const { store, agent } = await setUp();
    const [first, second] = [1, 2].map((message) => queuedRun(agent, { message, session: 's' }));
    await store.write({ runs: [first, second] });
    expect(await store.queued(agent)).toEqual({ messages: 2, triggered: 0 });
    const ended = endedRun(first, failedEnding(new Error('No.')));
    expect([await store.endQueued(ended), await store.endQueued(ended)]).toEqual([true, false]);
    await store.write({ runs: [first] });
    expect(await store.nextRun({ agent, session: 's' })).toEqual(second);
    expect((await store.totals(agent)).total_runs).toBe(1);
  });

  test('retention takes old runs and idle sessions, and keeps totals, queued runs and whole logs', async () => {
    const { store, agent, run, count } = await setUp();
    await Promise.all(Array.from({ length: 150 }, () => run({ topic: 't', payload: 'old' })));
    for (const session of ['idle', 'active', 'waiting']) await run('old', session);
    await store.write({ runs: [queuedRun(agent, { message: 'queued', session: 'waiting' })] });
    const cutoff = new Date(Date.now() + 5);
    await expect.poll(() => Date.now()).toBeGreaterThan(+cutoff);
    await run('new', 'active');
    await store.removeBefore(agent, cutoff);
    expect((await store.runs(agent)).runs.map(({ preview }) => preview)).toEqual(['new', 'queued']);
    expect((await store.sessions(agent)).sessions.map(({ id }) => id)).toEqual(['active', 'waiting']);
    expect([await count('edd_events'), (await store.totals(agent)).total_runs]).toEqual([9, 154]);

    await store.addAgent('b', 'agents/b.toml');
    await store.removeAgent(agent);
    expect(
      await Promise.all(
        ['events', 'runs', 'sessions', 'days', 'agents'].map((table) => count(`edd_${table}`)),
      ),
    ).toEqual([0, 0, 0, 0, 1]);
  });

  test('a store that a newer edd wrote is refused', async () => {
    const { project, database, db } = await setUp();
    await db.updateTable('edd_schema').set({ version: 99 }).execute();
    await expect(openHistory(project, database)).rejects.toMatchObject({
      code: 'DATA_SYSTEM_ERROR',
      message: expect.stringContaining('version 99'),
    });
  });

  test('a key in a queue has one holder at a time', async () => {
    const { store } = await setUp();
    const exchange = store.pool ? await pgBossExchange(store.pool, () => {}) : localExchange();
    const queue = await exchange.queue('work');
    for (const key of ['x', 'x', 'y']) await queue.offer(key);
    const [x] = await queue.take(1);
    await queue.offer('x');
    const [y, ...none] = await queue.take(5);
    expect([x.key, y.key, none]).toEqual(['x', 'y', []]);
    await Promise.all([x.finish(), y.giveBack()]);
    expect(await queue.take(5)).toMatchObject([{ key: 'y' }]);
    await exchange.close();
  });
});
