import { once } from 'node:events';
import mqtt from 'mqtt';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseAgentDefinition } from '../../src/agents/definition.ts';
import { readText } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import { loadProject } from '../../src/core/project.ts';
import { connectorTools } from '../../src/runtime/connectors/tools.ts';
import { modelServer } from '../support/model-server/vitest.ts';
import { tempProject } from '../support/project.ts';
import { type Service, startBroker, startPostgres } from '../support/services.ts';

function openTool(settings: string, connector: object, env = {}) {
  const { root } = tempProject({ 'edd.config.json': { connectors: { c: connector } } });
  const toml = `[agent]\nname="a"\ntype="plain"\ninstructions="Go."\n[[tools]]\nconnector="c"\n${settings}`;
  const { tools, close } = connectorTools(parseAgentDefinition(toml, 'a.toml'), loadProject(root, env));
  onTestFinished(close);
  return async (args, signal = new AbortController().signal) => JSON.parse(await tools[0].run(args, signal));
}

describe('mqtt.publish', () => {
  const PUBLISH = 'name="mqtt.publish"\nallowed_topics=["alerts/+"]\ntimeout_s=1';
  const alert = { topic: 'alerts/a', payload: '暑い' };

  async function broker(options?: Parameters<typeof startBroker>[0]) {
    const started = await startBroker(options);
    onTestFinished(started.close);
    return started;
  }
  async function listen(url: string) {
    const client = await mqtt.connectAsync(url);
    onTestFinished(() => client.endAsync(true));
    const heard: string[] = [];
    client.on('message', (topic, payload) => heard.push(`${topic} ${payload}`));
    await client.subscribeAsync('#', { qos: 1 });
    return heard;
  }

  test('only what the definition allows reaches the broker', async () => {
    const { url } = await broker();
    const heard = await listen(url);
    const publish = openTool(PUBLISH, { url });
    for (const topic of [
      'other',
      'alerts/#',
      'alerts/+',
      'alerts/a/b',
      '$delayed/1/alerts/a',
      'alerts/\0',
      '',
    ])
      await expect(publish({ topic, payload: 'x' })).rejects.toMatchObject({ code: 'TOPIC_REFUSED' });
    await expect(publish({ ...alert, payload: 'é'.repeat(140_000) })).rejects.toThrow('256 KiB');
    expect(await publish(alert)).toEqual({ published: true, topic: 'alerts/a' });
    await Promise.all(Array.from({ length: 200 }, (_, n) => publish({ topic: 'alerts/b', payload: { n } })));
    await vi.waitFor(() => expect(heard).toHaveLength(201));
    expect(heard.slice(0, 2)).toEqual(['alerts/a 暑い', 'alerts/b {"n":0}']);
  });

  test("a message that the broker's ACL refuses is a failure", async () => {
    const { url } = await broker({ acl: ['topic readwrite alerts/b'] });
    const publish = openTool(PUBLISH, { url });
    await expect(publish(alert)).rejects.toThrow(/refused.*Not authorized/);
    expect(await publish({ ...alert, topic: 'alerts/b' })).toMatchObject({ published: true });
  });

  test('an outage ends the run, its message is never sent later, and the tool recovers', async () => {
    const server = await broker();
    const publish = openTool(PUBLISH, { url: server.url });
    await publish(alert);
    await server.stop('SIGKILL');
    await expect(publish({ ...alert, payload: 'lost' })).rejects.toMatchObject({
      incomplete: true,
      message: expect.stringContaining('ECONNREFUSED'),
    });
    await server.start();
    const heard = await listen(server.url);
    await publish(alert);
    await vi.waitFor(() => expect(heard).toEqual(['alerts/a 暑い']));
  });

  test('signs in over mutual TLS, with a password of any characters that is never shown', async () => {
    const password = 'p@ss:/#?%word';
    const { port, tls } = await broker({ tls: 'mutual', credentials: { username: 'edd', password } });
    const url = `mqtts://edd:\${PW}@127.0.0.1:${port}`;
    expect(await openTool(PUBLISH, { url, ...tls }, { PW: password })(alert)).toMatchObject({
      published: true,
    });
    const refused = await openTool(PUBLISH, { url, ...tls }, { PW: 'wrong-one' })(alert).catch(String);
    expect(refused).toMatch(/Not authorized/);
    expect(refused).not.toContain('wrong-one');
    await expect(openTool(PUBLISH, { url }, { PW: password })(alert)).rejects.toThrow(/self.signed/);
  });

  test('the temperature monitor publishes its alert from the command line', async () => {
    const { url } = await broker();
    const heard = await listen(url);
    const calls = [{ name: 'mqtt.publish', args: { topic: 'alerts/attic', payload: '{"celsius":41}' } }];
    const model = await modelServer({
      respond: ({ toolResults }) => (toolResults[0] ? 'Alerted.' : { calls }),
    });
    const files = {
      'edd.config.json': { connectors: { broker: { url } } },
      'agents/t.toml': readText(packagePath('agents', 'temperature-monitor.toml')),
    };
    const args = ['run', 'temperature-monitor', '--topic', 'sensors/attic/temperature', '{"celsius": 41}'];
    expect(await tempProject(files, model.env).edd('agent', ...args)).toMatchObject({
      code: 0,
      stdout: 'Alerted.\n',
    });
    expect(heard).toEqual(['alerts/attic {"celsius":41}']);
    expect(model.requests[0].text).toContain('sensors/attic/temperature');
  });
});

describe('tables.sql', () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  async function direct({ url }: Service, sql: string) {
    const client = new pg.Client(url);
    await client.connect();
    return client.query(sql).finally(() => client.end());
  }
  const count = async () => Number((await direct(server, 'SELECT count(*) FROM readings')).rows[0].count);
  function open(settings = '', more = {}) {
    const run = openTool(`name="tables.sql"\n${settings}`, { url: server.url, ...more });
    return (sql: string, signal?: AbortSignal) => run({ sql }, signal);
  }

  beforeAll(async () => {
    server = await startPostgres({ tls: true });
    await direct(
      server,
      `CREATE TABLE readings AS SELECT n FROM generate_series(1, 5) n;
       CREATE SEQUENCE ids;
       CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM readings'`,
    );
  });
  afterAll(() => server.close());

  test('values keep their digits and their time zone', async () => {
    const sql = `SELECT 1.5 a, 9007199254740993 b, true c, null d, timestamp '2027-01-02 03:04' e, 'NaN'::float f, 'x;--' a; -- ok`;
    expect(await open()(sql)).toEqual({
      columns: ['a', 'b', 'c', 'd', 'e', 'f', 'a'],
      rows: [[1.5, '9007199254740993', true, null, '2027-01-02 03:04:00', 'NaN', 'x;--']],
    });
  });

  test('nothing is written, however the statement asks', async () => {
    const query = open();
    for (const sql of [
      'DELETE FROM readings',
      'SELECT 1; DELETE FROM readings',
      'SET transaction_read_only = off',
      'WITH gone AS (DELETE FROM readings RETURNING n) SELECT * FROM gone',
      'EXPLAIN ANALYZE CREATE TABLE copied AS SELECT 1',
      'COPY readings FROM STDIN',
    ])
      await expect(query(sql)).rejects.toMatchObject({ code: 'SQL_REFUSED', incomplete: false });
    for (const sql of ['SELECT wipe()', "SELECT nextval('ids')"])
      await expect(query(sql)).rejects.toThrow('read-only transaction');
    expect(await count()).toBe(5);
  });

  test('rows past max_rows are never computed, and a result is bounded', async () => {
    const query = open('max_rows=2');
    // The fourth row would divide by zero.
    expect(await query('SELECT 6 / (4 - n) FROM readings')).toMatchObject({
      rows: [[2], [3]],
      truncated: 'There are more than 2 rows.',
    });
    expect(await query('SELECT n FROM readings LIMIT 2')).not.toHaveProperty('truncated');
    expect((await query("SELECT repeat('x', 60000) FROM readings")).rows).toHaveLength(1);
    await expect(query("SELECT repeat('x', 40000000)")).rejects.toMatchObject({ code: 'SQL_TOO_LARGE' });
  });

  test('a slow statement is stopped, and a cancelled call ends at once', async () => {
    await expect(open('timeout_s=0.2')('SELECT pg_sleep(30)')).rejects.toMatchObject({ code: 'SQL_TIMEOUT' });
    await expect(open()('SELECT pg_sleep(30)', AbortSignal.timeout(200))).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });

  test('allowed writes are stored whole, and no lock outlives its call', async () => {
    const query = open('allow_writes=true\nmax_rows=2');
    expect((await query('INSERT INTO readings SELECT generate_series(6, 15) RETURNING n')).rows).toEqual([
      [6],
      [7],
    ]);
    expect(await count()).toBe(15);
    expect(await query('DELETE FROM readings WHERE n > 5')).toEqual({ rows_changed: 10 });
    expect(await count()).toBe(5);
    await expect(query('DROP TABLE readings')).rejects.toMatchObject({ code: 'SQL_REFUSED' });
    await query('SELECT pg_advisory_lock(1)');
    await vi.waitFor(async () =>
      expect((await direct(server, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'")).rows).toEqual([]),
    );
  });

  test('TLS is verified', async () => {
    const sql = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
    expect((await open('', { ca: server.tls?.ca })(sql)).rows).toEqual([[true]]);
    await expect(open('', { url: `${server.url}?sslmode=require` })(sql)).rejects.toThrow(/self.signed/);
  });

  test('an outage ends the run, even in mid-statement, and the tool recovers', async () => {
    const query = open();
    const cut = query('SELECT pg_sleep(5)').catch((error) => error);
    await once(AbortSignal.timeout(300), 'abort');
    await server.stop();
    expect(await cut).toMatchObject({ code: 'CONNECTOR_FAILED', incomplete: true });
    await expect(query('SELECT 1')).rejects.toThrow(/could not be reached.*ECONNREFUSED/);
    await server.start();
    const results = await Promise.all(Array.from({ length: 20 }, (_, n) => query(`SELECT ${n}`)));
    expect(results.map(({ rows }) => rows[0][0])).toEqual([...results.keys()]);
  });
});
