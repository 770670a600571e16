import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { frames } from '../support/api-client.ts';
import { COUNTING, expectSoundLogs, keepTalking, missing, openRuns } from '../support/load.ts';
import { tempProject } from '../support/project.ts';
import { executorAgent, startServer, trigger } from '../support/serve.ts';
import { startPostgres } from '../support/services.ts';
import { numbers, plant, until } from '../support/triggered.ts';

const sessions = numbers(10);

/** Two hosts, each with its own copy of the files. */
async function cluster(body = COUNTING.body) {
  const [database, mqtt] = await Promise.all([startPostgres(), plant()]);
  const files = { ...mqtt.config, ...executorAgent('a', body, { init: COUNTING.init, tables: trigger() }) };
  const servers = await Promise.all(
    [1, 2].map(() => startServer(tempProject(files), ['--database', database.url])),
  );
  onTestFinished(database.close);
  return { ...mqtt, database, servers };
}

/** Both servers take turns in the same sessions, and messages keep coming, while `disturb` does its worst. */
async function underLoad({ servers, publishAll }, disturb) {
  const [seen, published] = [[], []];
  let going = true;
  const load = servers.flatMap((server) =>
    sessions.map((session) => keepTalking(server, session, seen, () => going)),
  );
  load.push(
    (async () => {
      for (; going; await sleep(100)) {
        published.push(...numbers(5, published.length));
        await publishAll(published.slice(-5));
      }
    })(),
  );
  await until(
    () => new Set(seen.filter(({ type }) => type === 'output.message').map(({ data }) => data.value)).size,
  ).toBe(2);
  await until(() => seen.length).toBeGreaterThan(400);
  await disturb();
  going = false;
  await Promise.all(load);
  const survivor = servers[1];
  await until(() => missing(survivor, published)).toEqual([]);
  await until(() => openRuns(survivor)).toEqual([]);
  return expectSoundLogs(survivor, sessions, seen);
}

/** Until each server has a turn of a session at work, so that the fault is sure to cut one. */
const HOLDING = `if (message === 'hold') { await request.output.write(process.pid); await sleep(3000); }\n${COUNTING.body}`;
async function holdOne([victim, other]) {
  for (let attempt = 0; ; attempt++) {
    const turn = frames(await victim.post('a', `held${attempt}`, 'hold'));
    await turn.next();
    if ((await turn.next()).value.data.data.value === victim.child.pid)
      return async () => (await other.all(`/agents/a/sessions/held${attempt}/events`, 'events')).at(-1).data;
  }
}

test('of two servers one is killed under load: nothing is lost, and turns stay serial', async () => {
  const setup = await cluster(HOLDING);
  await underLoad(setup, async () => {
    const held = await holdOne(setup.servers);
    await setup.servers[0].stop('SIGKILL');
    await until(held, 15_000).toMatchObject({ error: { code: 'CRASHED' } });
  });
  expect(new Set(setup.broker.log().match(/edd-\w+-\d/g)).size).toBeGreaterThan(1);
});

test('a server that freezes and comes back cannot write to the sessions that it lost', async () => {
  const setup = await cluster(HOLDING);
  await underLoad(setup, async () => {
    const held = await holdOne(setup.servers);
    setup.servers[0].child.kill('SIGSTOP');
    await until(held, 25_000).toMatchObject({ error: { code: 'CRASHED' } });
    setup.servers[0].child.kill('SIGCONT');
    await sleep(4000);
    expect(await held()).toMatchObject({ error: { code: 'CRASHED' } });
  });
});

test('while the database is down clients hear why, and afterwards both servers go on by themselves', async () => {
  const setup = await cluster();
  await underLoad(setup, async () => {
    await setup.database.stop('SIGQUIT');
    await expect(setup.servers[0].say('a', 'x', 1)).rejects.toThrow(/503.*DATA_SYSTEM_ERROR/);
    await sleep(6000);
    await setup.database.start();
    await sleep(2000);
  });
  for (const server of setup.servers) {
    expect(await server.ask('a', 'x', 'back')).toEqual({ value: 'back' });
    const { code, text } = await server.stop();
    expect([code, text.includes('The store failed'), text.includes('throwaway-password')]).toEqual([
      0,
      true,
      false,
    ]);
  }
});

test('a run is watched and cancelled, and an agent stopped and deleted, from the other server', async () => {
  const { servers } = await cluster(
    `await request.output.write(process.pid); if (message === 'hang') await sleep(60_000); return new Complete();`,
  );
  const turn = frames(await servers[0].post('a', 's', 'hang'));
  await turn.next();
  const { run_id, data } = (await turn.next()).value.data;
  const other = servers.find(({ child }) => child.pid !== data.value);
  const watched = await other.watch(`/agents/a/runs/${run_id}`);
  expect((await other.call('POST', `/api/agents/a/runs/${run_id}/cancel`)).body.status).toBe('cancelled');
  expect((await watched.toArray()).join('')).toMatch(/user_message.*log.*run_end","status":"cancelled/s);

  const status = async () => (await servers[1].get('/agents/a')).status;
  await servers[0].call('POST', '/api/agents/a/stop');
  await until(status).toBe('stopped');
  await servers[0].call('POST', '/api/agents/a/restart');
  await until(status).toBe('running');
  await servers[0].call('DELETE', '/api/agents/a?confirm=a');
  await until(() => servers[1].get('/agents')).toMatchObject({ agents: [] });
});

test('a database that cannot be reached at the start is named as the cause', async () => {
  const database = await startPostgres();
  await database.close();
  const { code, text } = await tempProject().edd('serve', '--port', '0', '--database', database.url);
  expect([code, text]).toEqual([3, expect.stringContaining('ECONNREFUSED')]);
});
