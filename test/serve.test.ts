import { expect, test } from 'vitest';
import { lockStore } from '../src/runtime/store/sqlite.ts';
import { tempProject } from './support/project.ts';
import { executorAgent, memberAgent, startServer } from './support/serve.ts';

const MESSAGES = '/api/agents/echo/sessions/s/messages';
const echo = executorAgent(
  'echo',
  `if (message === 'hang') await sleep(60_000); return new Complete(message);`,
);

test('bad requests get a quick 4xx that says why, and leave nothing behind', async () => {
  const project = tempProject({
    ...echo,
    ...memberAgent('needy', { toml: 'skills = ["absent"]' }),
    'agents/broken.toml': '[agent',
    'edd.config.json': { connectors: { plant: { url: 'mqtt://user:hunter2-hunter2@127.0.0.1:1' } } },
  });
  const server = await startServer(project);
  const huge = JSON.stringify({ message: 'x'.repeat(2 ** 20) });
  const cases = [
    [401, 'UNAUTHORIZED', 'GET', '/api/agents', undefined, { authorization: 'Bearer wrong' }],
    [401, 'UNAUTHORIZED', 'GET', '/%61pi/agents', undefined, { authorization: '' }],
    [401, 'UNAUTHORIZED', 'POST', '/mcp', {}, { authorization: '' }],
    [403, 'FORBIDDEN', 'GET', '/healthz', undefined, { host: 'localhost.example' }],
    [403, 'FORBIDDEN', 'GET', '/api/agents', undefined, { origin: 'http://localhost:1' }],
    [404, 'UNKNOWN_AGENT', 'POST', '/api/agents/eco/sessions/s/messages', { message: 1 }],
    [404, 'UNKNOWN_RUN', 'GET', '/api/agents/echo/runs/none'],
    [404, 'NOT_FOUND', 'GET', '/api/nothing'],
    [409, 'AGENT_FAILED', 'POST', '/api/agents/needy/sessions/s/messages', { message: 1 }],
    [413, 'BODY_TOO_LARGE', 'POST', MESSAGES, huge, { connection: 'close' }],
    [413, 'BODY_TOO_LARGE', 'POST', MESSAGES, huge, { 'transfer-encoding': 'chunked' }],
    ...[
      '',
      '{"message":',
      '{}',
      '[]',
      '{"mesage": 1}',
      Buffer.from([0xff]),
      `{"message": ${'['.repeat(9e4)}${']'.repeat(9e4)}}`,
    ].map((body) => [400, 'BAD_REQUEST', 'POST', MESSAGES, body]),
    [400, 'BAD_REQUEST', 'POST', '/api/agents/echo/sessions/a%00b/messages', { message: 1 }],
    [400, 'BAD_REQUEST', 'POST', MESSAGES, { message: 1 }, { 'last-event-id': '1' }],
    [400, 'BAD_REQUEST', 'POST', '/api/agents/echo/sessions/~run/messages', { message: 1 }],
    [400, 'BAD_REQUEST', 'GET', '/api/agents/echo/sessions/s/events?after=-1'],
    [400, 'BAD_REQUEST', 'GET', '/api/agents/echo/runs?status=fine'],
  ];
  for (const [status, code, ...request] of cases) {
    const { body, ...reply } = await server.call(...request);
    expect([reply.status, body.error?.code], `${request[0]} ${request[1]}`).toEqual([status, code]);
    expect(JSON.stringify(body)).not.toContain(project.root);
  }
  expect(await server.get('/agents')).toMatchObject({
    agents: [
      { name: 'echo', status: 'running', stats: { total_runs: 0, queued: 0 } },
      { name: 'needy', status: 'failed', reason: { code: 'UNKNOWN_SKILL' } },
    ],
    problems: [{ code: 'INVALID_TOML', file: 'agents/broken.toml' }],
  });
  expect(await server.get('/connectors')).toEqual({
    connectors: [{ name: 'plant', kind: 'mqtt', problem: null }],
  });
  const hello = {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  };
  const mcp = await server.call(
    'POST',
    '/mcp',
    { jsonrpc: '2.0', id: 1, method: 'initialize', params: hello },
    { accept: 'application/json, text/event-stream', 'content-type': 'application/json' },
  );
  expect(JSON.stringify(mcp.body)).toContain('serverInfo');

  const flood = await Promise.all(Array.from({ length: 130 }, () => server.post('echo', 'flood', 'hang')));
  expect(flood.filter(({ statusCode }) => statusCode === 429)).toHaveLength(30);
  for (const response of flood) response.destroy();
  const odd = '\u0000\ud800\u2028\n\ndata: 日本語';
  expect(await server.ask('echo', 'other', odd)).toEqual({ value: odd });

  expect(() => lockStore(project.path('.edd/edd.db'))).toThrow('Another edd serve is using this store');
});

test('a server with no agents starts, and agents are deployed, renamed, stopped and deleted on it', async () => {
  const toml = `# Repeats.\n${echo['agents/echo.toml']}`;
  const project = tempProject({ 'agents/echo.ts': echo['agents/echo.ts'] });
  let server = await startServer(project);
  const deploy = (body) => server.call('POST', '/api/agents', body);
  expect((await server.call('GET', '/healthz', undefined, { authorization: '' })).status).toBe(200);

  expect((await deploy({ toml: toml.replace('echo.ts', 'none.ts') })).body.error.code).toBe(
    'AGENT_EXECUTOR_LOAD_FAILED',
  );
  expect(project.exists('agents/echo.toml')).toBe(false);
  expect(await deploy({ toml })).toMatchObject({
    status: 201,
    body: { status: 'running', file: 'agents/echo.toml', toml },
  });
  await server.say('echo', 's', 'first');
  expect((await deploy({ toml })).status).toBe(409);
  project.write(executorAgent('echo', `return new Complete('new code');`));
  expect(await server.ask('echo', 's', 'old code')).toEqual({ value: 'old code' });
  await deploy({ toml, replace: true });
  expect(await server.ask('echo', 's', 'old code')).toEqual({ value: 'new code' });

  project.write({ '.edd/chats/echo.json': 'the chat' });
  await server.call('PATCH', '/api/agents/echo', { name: 'parrot', description: 'Says "it".' });
  expect(project.read('agents/echo.toml')).toBe(
    toml.replace('name = "echo"', 'name = "parrot"\ndescription = "Says \\"it\\"."'),
  );
  expect([project.exists('.edd/chats/echo.json'), project.read('.edd/chats/parrot.json')]).toEqual([
    false,
    'the chat',
  ]);
  await server.call('POST', '/api/agents/parrot/stop');
  await server.stop();

  server = await startServer(project);
  expect(await server.get('/agents/parrot')).toMatchObject({ status: 'stopped', stats: { total_runs: 3 } });
  await expect(server.say('parrot', 's', 'x')).rejects.toThrow(/409.*AGENT_STOPPED/);
  expect((await server.call('POST', '/api/agents/parrot/restart')).body.status).toBe('running');
  expect((await server.call('DELETE', '/api/agents/parrot')).body.error.code).toBe('CONFIRMATION_NEEDED');
  expect((await server.call('DELETE', '/api/agents/parrot?confirm=parrot')).status).toBe(200);
  expect(project.exists('agents/echo.toml')).toBe(false);
  expect(project.exists('.edd/chats/parrot.json')).toBe(false);
  await deploy({ toml: toml.replace('"echo"', '"parrot"') });
  expect((await server.say('parrot', 's', 'x'))[0].seq).toBe(1);
});
