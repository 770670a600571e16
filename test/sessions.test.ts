import { expect, test } from 'vitest';
import { frames } from './support/api-client.ts';
import { API_KEY } from './support/model-server/index.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { tempProject } from './support/project.ts';
import { executorAgent, memberAgent, startServer } from './support/serve.ts';

const counter = executorAgent(
  'counter',
  `if (message === 'ask') return new InputRequired('How many?');
  if (message === 'throw') throw new Error('No luck.');
  if (message === 'model') return new Complete((await new GeminiClient().request('Hi').execute()).text);
  if (message === 'hang') await sleep(60_000);
  if (message === 'meet') for (globalThis.met = (globalThis.met ?? 0) + 1; met < 20; ) await sleep(5);
  const before = this.count;
  await request.output.write('counting');
  this.count = before + 1;
  await request.sessionContext.eventLog.append('counted', { to: this.count });
  return new Complete({ count: this.count, restored: this.restored });`,
  { init: `this.restored = this.count = (await session.eventLog.get({ type: 'counted' })).length;` },
);

test('a session streams, pauses for input, keeps its order, resumes and outlives the server', async () => {
  const model = await modelServer();
  const { OPENAI_BASE_URL, OPENAI_API_KEY } = model.env;
  const helper = memberAgent('helper', { toml: 'model = "openai:local"' });
  const project = tempProject({ ...counter, ...helper }, { OPENAI_BASE_URL, OPENAI_API_KEY });
  let server = await startServer(project);
  await server.say('helper', 's', 'First');

  const asked = await server.say('counter', '会話 1', 'ask');
  const answered = await server.say('counter', '会話 1', { n: 2 });
  const events = [...asked, ...answered];
  expect(events.map(({ seq, source, type, data }) => [seq, source, type, data])).toEqual([
    [1, 'PLATFORM', 'input.message', { message: 'ask' }],
    [2, 'PLATFORM', 'turn.input_required', { value: 'How many?' }],
    [3, 'PLATFORM', 'input.message', { message: { n: 2 } }],
    [4, 'PLATFORM', 'output.message', { value: 'counting' }],
    [5, 'SDK', 'counted', { to: 1 }],
    [6, 'PLATFORM', 'turn.completed', { value: { count: 1, restored: 0 } }],
  ]);
  expect(new Set(events.map(({ turn_id }) => turn_id)).size).toBe(1);
  const path = `/agents/counter/sessions/${encodeURIComponent('会話 1')}/events`;
  expect(await server.get(`${path}?after=1&limit=2`)).toEqual({ events: events.slice(1, 3), next: 3 });

  const resumed = frames(await server.watch(path, { 'last-event-id': '4' }));
  const [input, failure] = await server.say('counter', '会話 1', 'throw');
  expect(input.turn_id).not.toBe(asked[0].turn_id);
  expect(failure.data).toEqual({
    status: 'failed',
    error: { code: 'THREW', message: 'No luck.', file: 'agents/counter.ts', line: 8 },
  });

  const queued = await Promise.all(Array.from({ length: 20 }, () => server.ask('counter', 'one', 'go')));
  expect(new Set(queued.map(({ value }) => value.count)).size).toBe(20);
  // None of these ends until all have begun.
  await Promise.all(Array.from({ length: 20 }, (_, index) => server.say('counter', `s${index}`, 'meet')));
  expect(await server.ask('counter', 'one', 'model')).toMatchObject({
    status: 'failed',
    error: { message: expect.stringMatching(/key/i) },
  });

  const hung = await server.post('counter', 'one', 'hang');
  const behind = await server.post('counter', 'one', 'go');
  for (const response of [behind, hung]) {
    const { body } = await server.call(
      'POST',
      `/api/agents/counter/runs/${response.headers['x-run-id']}/cancel`,
    );
    expect(body.status).toBe('cancelled');
    expect((await response.toArray()).join('')).toContain('CANCELLED');
  }
  expect((await server.get('/agents/counter')).stats).toMatchObject({
    total_runs: 46,
    success_rate: 42 / 46,
    queued: 0,
  });
  expect(await server.all('/agents/counter/sessions', 'sessions')).toHaveLength(22);

  // A turn that is under way at SIGTERM is finished, and so is one that waits behind it.
  const last = await Promise.all([server.post('counter', 'one', 'go'), server.post('counter', 'one', 'go')]);
  expect((await server.stop()).code).toBe(0);
  for (const response of last) expect((await response.toArray()).join('')).toContain('turn.completed');
  const ids = [];
  for await (const { id } of resumed) ids.push(id);
  expect(ids).toEqual([5, 6, 7, 8]);

  server = await startServer(project);
  expect(await server.ask('counter', 'one', 'go')).toEqual({ value: { count: 23, restored: 22 } });
  await server.say('helper', 's', 'Second');
  expect(model.requests[1].messages.map(({ text }) => text)).toEqual(['First', 'You said: First', 'Second']);
});

test("a member agent's turns are runs with a timeline, are remembered without keys, and stop at the cost cap", async () => {
  const model = await modelServer({
    respond: ({ text }) => ({ text: `Heard ${text}`, usage: { input: 1_000_000, output: 10 } }),
  });
  const project = tempProject(memberAgent('helper', { toml: 'daily_cost_usd = 2' }), model.env);
  const server = await startServer(project);
  const events = await server.say('helper', 's', `My key is ${API_KEY}`);
  expect(events.at(-1).data).toEqual({ value: 'Heard My key is [redacted]' });
  await server.say('helper', 's', 'Again');
  expect(model.requests[1].messages.map(({ text }) => text)).toEqual([
    'My key is [redacted]',
    'Heard My key is [redacted]',
    'Again',
  ]);
  const { runs, next } = await server.get('/agents/helper/runs?status=success&limit=1');
  expect(runs).toMatchObject([
    { id: next, preview: 'Again', usage: { input_tokens: 1_000_000, output_tokens: 10 } },
  ]);
  const run = await server.get(`/agents/helper/runs/${next}`);
  expect(run).toMatchObject({ message: 'Again', reply: 'Heard Again' });
  expect(run.timeline.map(({ type }) => type).join(' ')).toBe(
    'user_message bundle_loaded context_loaded tools_resolved system_init llm_call response run_end',
  );
  const streamed = [];
  for await (const { data } of frames(await server.watch(`/agents/helper/runs/${next}`)))
    streamed.push(...data);
  expect(streamed).toEqual(run.timeline);
  const reconnect = async (after: number) =>
    (await server.watch(`/agents/helper/runs/${events[0].run_id}`, { 'last-event-id': String(after) }))
      .statusCode;
  expect([await reconnect(events.length - 1), await reconnect(events.length)]).toEqual([200, 204]);

  expect(await server.get('/agents/helper')).toMatchObject({
    status: 'running',
    reason: { code: 'DAILY_COST_CAP' },
    stats: { total_runs: 2, success_rate: 1, total_cost_usd: expect.closeTo(2 * run.usage.cost_usd) },
  });
  await expect(server.say('helper', 's', 'More')).rejects.toThrow(/429.*DAILY_COST_CAP/);
});
