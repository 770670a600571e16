import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { frames } from '../support/api-client.ts';
import { COUNTING, expectSoundLogs, keepTalking, missing, openRuns } from '../support/load.ts';
import { tempProject } from '../support/project.ts';
import { executorAgent, startServer, trigger } from '../support/serve.ts';
import { numbers, plant, until } from '../support/triggered.ts';

test('after 15 kills under load, all that clients saw or the broker delivered is there, in order', async () => {
  const { publishAll, config } = await plant();
  const project = tempProject({
    ...config,
    ...executorAgent('a', COUNTING.body, { init: COUNTING.init, tables: trigger() }),
  });
  const sessions = numbers(20);
  const [seen, published] = [[], []];
  for (let kill = 0; kill < 15; kill++) {
    const server = await startServer(project);
    const before = seen.length;
    const load = [...sessions, ...sessions].map((session) => keepTalking(server, session, seen));
    await until(() => seen.length).toBeGreaterThan(before);
    const payloads = numbers(100, published.length);
    published.push(...payloads);
    load.push(publishAll(payloads));
    await sleep(Math.random() * 300);
    await server.stop('SIGKILL');
    await Promise.all(load);
  }
  const server = await startServer(project);
  await until(() => missing(server, published)).toEqual([]);
  await until(() => openRuns(server)).toEqual([]);
  expect(await expectSoundLogs(server, sessions, seen)).toBeGreaterThan(15);
  const runs = await server.all('/agents/a/runs', 'runs');
  expect((await server.get('/agents/a')).stats.total_runs).toBe(runs.length);
});

test('a message that crashes the server is queued again three times, and no more', async () => {
  const { publish, config } = await plant();
  const body = `if (message.payload === 'poison') { await sleep(300); process.kill(process.pid, 'SIGKILL'); } return new Complete();`;
  const project = tempProject({ ...config, ...executorAgent('a', body, { tables: trigger() }) });
  await (await startServer(project)).stop();
  await publish('poison');
  for (let crash = 0; crash < 4; crash++) expect((await project.edd('serve', '--port', '0')).code).toBe(null);
  const server = await startServer(project);
  await until(() => openRuns(server)).toEqual([]);
  const { runs } = await server.get('/agents/a/runs');
  expect(runs.map(({ attempt, status, error }) => [attempt, status, error.code])).toEqual(
    [4, 3, 2, 1].map((attempt) => [attempt, 'failed', 'CRASHED']),
  );
});

test('a loop that no guard can reach costs its thread, and the agent goes on', async () => {
  const body = `if (message === 'stuck') { await request.output.write(1); /^(a+)+$/.test('a'.repeat(60) + '!'); }
    if (message === 'waiting') { await request.output.write(1); await sleep(1500); }
    if (message === 'greedy') for (const hoard = []; ; ) hoard.push(new Array(1e6).fill(0.5));
    return new Complete(message);`;
  const server = await startServer(tempProject(executorAgent('a', body)));
  const waiting = frames(await server.post('a', 'waiting', 'waiting'));
  await waiting.next();
  await waiting.next();
  const stuck = server.ask('a', 'stuck', 'stuck');
  await until(() => server.get('/agents/a/sessions/stuck/events')).toMatchObject({ events: { length: 2 } });
  expect(await server.ask('a', 'new', 'free')).toEqual({ value: 'free' });
  expect(await stuck).toMatchObject({ error: { code: 'CRASHED' } });
  // The limit that remains: a run that was under way in the same thread ends with it.
  expect((await waiting.next()).value.data.data).toMatchObject({ error: { code: 'CRASHED' } });
  expect(await server.ask('a', 'greedy', 'greedy')).toMatchObject({ error: { code: 'CRASHED' } });
  expect(await server.ask('a', 'stuck', 'again')).toEqual({ value: 'again' });
});

test('a reader that reads nothing holds up no run, and later gets all 100 MB in order', async () => {
  const body = `for (let part = 0; part < 1000; part++) await request.output.write('x'.repeat(100_000)); return new Complete();`;
  // The heap could not hold what the readers have yet to read.
  const server = await startServer(tempProject(executorAgent('a', body)), [], {
    NODE_OPTIONS: '--max-old-space-size=80',
  });
  const readers = [await server.watch('/agents/a/sessions/s/events'), await server.post('a', 's', 'go')];
  await until(() => server.get('/agents/a')).toMatchObject({ stats: { total_runs: 1, success_rate: 1 } });
  for (const reader of readers) {
    let seq = 0;
    for await (const { id } of frames(reader)) {
      expect(id).toBe(++seq);
      if (seq === 1002) break;
    }
    expect(seq).toBe(1002);
  }
});

test('past a thousand idle sessions the oldest leave memory, and come back from their logs', async () => {
  const init = `this.restored = (await session.eventLog.get({ type: 'input.message' })).length;`;
  const server = await startServer(
    tempProject(executorAgent('a', 'return new Complete(this.restored);', { init })),
  );
  for (let from = 0; from < 1100; from += 100)
    await Promise.all(numbers(100, from).map((session) => server.say('a', session, 1)));
  expect([await server.ask('a', '0', 2), await server.ask('a', '1099', 2)]).toEqual([
    { value: 1 },
    { value: 0 },
  ]);
});

test('with retention_days, a server removes old runs and sessions and keeps the totals', async () => {
  const project = tempProject(executorAgent('a', 'return new Complete();'));
  const first = await startServer(project);
  await first.say('a', 's', 1);
  await first.stop();
  project.write({ 'edd.config.json': { retention_days: 1e-6 } });
  const server = await startServer(project);
  await until(() => server.get('/agents/a/sessions/s/events')).toEqual({ events: [], next: null });
  expect([
    (await server.get('/agents/a/runs')).runs,
    (await server.get('/agents/a')).stats.total_runs,
  ]).toEqual([[], 1]);
});
