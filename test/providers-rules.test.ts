// What the services refuse, or read otherwise than one would think.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { toJsonSchema } from '../src/models/json-schema.ts';
import { type Message, userMessage } from '../src/models/model.ts';
import { proxyFor } from '../src/models/proxy.ts';
import { generateObject } from '../src/models/structured.ts';
import { DesignForm } from '../src/skills/design/form.ts';
import { asking, servedModels } from './support/models.ts';

const [GEMINI, VERTEX, CLAUDE, GPT, LOCAL] = [
  'gemini-4-hydrogen',
  'google-vertex:gemini-3.8-flash',
  'anthropic:claude-sonnet-5-5',
  'openai:gpt-5.6-terra',
  'openai:qwen3',
];
const ALL = [GEMINI, VERTEX, CLAUDE, GPT, LOCAL, 'openai:gpt-4.1'];

const Awkward = z
  .object({
    都市: z.string().regex(/\S/).max(5000),
    point: z.tuple([z.number(), z.number()]),
    kind: z.literal('a'),
    place: z.object({ zip: z.string() }).meta({ id: 'Place' }).describe('Where.'),
    anything: z.unknown().optional(),
  })
  .meta({ id: 'Awkward' });
const tools = [{ name: 'find', description: 'Finds.', parameters: toJsonSchema(Awkward) }];
const callThenAnswer = ({ tools, toolResults }) => ({
  thought: 'Hm.',
  ...(toolResults[0]
    ? { text: 'Done.' }
    : { calls: [{ name: 'find', args: { [Object.keys(tools[0].parameters.properties)[0]]: '京都' } }] }),
});

/** One turn with a tool call, as it comes back from a stored session. */
async function turn(model, history: Message[], system = 'Help.'): Promise<Message[]> {
  const messages = [userMessage('Go')];
  const ask = async () =>
    (await model.generate({ system, tools, messages: [...history, ...messages] })).message;
  const asked = await ask();
  expect(asked.calls).toMatchObject([{ name: 'find', args: { 都市: '京都' } }]);
  messages.push(asked, { role: 'tool', results: [{ call: asked.calls[0], text: '', ok: true }] });
  messages.push(await ask());
  return JSON.parse(JSON.stringify(messages));
}

test.each(ALL)('%s goes on with a session that lost its start, or that any other model began', async (id) => {
  const { models, server } = await servedModels({ respond: callThenAnswer }, { cache: false });
  const first = await turn(models.get(id), []);
  const second = await turn(models.get(id), first);
  await turn(models.get(id), second, 'Help, in other words.');
  for (const other of ALL) await turn(models.get(id), await turn(models.get(other), []));
  expect(server.stats.rejected).toEqual([]);
});

test.each(ALL)('%s is sent no blank text', async (id) => {
  const { model, server } = await servedModels({}, { model: id });
  const last: Message = { role: 'user', parts: [{ text: '' }, { text: 'Again' }, { text: ' \n' }] };
  await model.generate({ messages: [userMessage('Hi'), { role: 'assistant', text: '', calls: [] }, last] });
  expect(server.requests[0].messages.map(({ text }) => text)).toEqual(['Hi', 'Again']);
});

test.each(ALL)('%s takes any schema for a reply, and its model is shown it', async (id) => {
  const optional = (count: number, type: z.ZodType) =>
    z.object(Object.fromEntries(Array.from({ length: count }, (_, n) => [`marker${n}`, type])));
  const { model, server } = await servedModels({}, { model: id });
  for (const schema of [
    z.object({ marker: Awkward }),
    z.object({ marker: DesignForm }),
    z.array(z.object({ marker: z.string() })),
    optional(25, z.string().optional()),
    optional(17, z.string().nullable()),
  ]) {
    await model.generate(asking('Fill', { responseSchema: toJsonSchema(schema) }));
    const { system, responseSchema } = server.requests.at(-1);
    expect(id === LOCAL || !responseSchema ? system : JSON.stringify(responseSchema)).toContain('marker');
  }
});

test('a local server gets no empty schema, which llama.cpp takes for an object', async () => {
  const { model, server } = await servedModels({}, { model: LOCAL });
  await generateObject(model, asking('Fill'), z.object({ input: z.record(z.string(), z.unknown()) }));
  await model.generate(asking('Go', { tools }));
  expect(
    JSON.stringify(server.requests.map(({ tools, responseSchema }) => [tools, responseSchema])),
  ).not.toContain(':{}');
  expect(server.requests[1].tools[0].parameters).toMatchObject({
    properties: { 都市: { description: '{"pattern":"\\\\S","maxLength":5000}' } },
  });
});

test.each([
  [400, { error: { message: 'You have reached your specified workspace API usage limits.' } }, 'MODEL_QUOTA'],
  [429, { error: { code: 'enforced_spend_limit_reached', message: 'You have hit a cap.' } }, 'MODEL_QUOTA'],
  [429, { error: { message: 'Request too large for gpt-5 on tokens per min (TPM).' } }, 'MODEL_REJECTED'],
  [400, [{ error: { message: 'In a list.' } }], 'MODEL_REJECTED'],
])('HTTP %i with %j is %s, and is not tried again', async (status, body, code) => {
  const { model, server } = await servedModels({ respond: () => ({ raw: { status, body } }) });
  const message = expect.stringContaining(`${status}: ${[body].flat()[0].error.message.slice(0, -1)})`);
  await expect(model.generate(asking('Hi'))).rejects.toMatchObject({ code, message });
  expect(server.requests).toMatchObject([{ headers: { 'accept-encoding': 'identity' } }]);
});

test('each call hears of its own retries', async () => {
  const left = { a: 2, b: 0, c: 1 };
  const { model } = await servedModels({
    respond: ({ text }) => (left[text]-- > 0 ? { fault: 'rate_limit', retryAfter: 0 } : text),
  });
  const heard = { a: 0, b: 0, c: 0 };
  await Promise.all(
    Object.keys(heard).map((text) => model.generate(asking(text), { onRetry: () => heard[text]++ })),
  );
  expect(heard).toEqual({ a: 2, b: 0, c: 1 });
});

test("HTTPS_PROXY is asked for a tunnel, and its refusal is not taken for the provider's", async () => {
  const asked: unknown[] = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    asked.push([url, headers['proxy-authorization']]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  const { open, server } = await servedModels({}, { model: LOCAL, maxRetries: 0 });
  const { host } = new URL(server.url);
  const HTTPS_PROXY = `http://me:pw@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const model = open({}, { ...server.env, OPENAI_BASE_URL: `https://${host}/v1`, HTTPS_PROXY }).get();
  await expect(model.generate(asking('Hi'))).rejects.toMatchObject({
    code: 'MODEL_UNREACHABLE',
    message: expect.stringContaining('the proxy answered HTTP 403'),
  });
  expect(asked).toEqual([[host, `Basic ${btoa('me:pw')}`]]);
});

test.each([
  ['', true],
  ['ample.test, other.test', true],
  ['api.example.test:1', true],
  ['localhost, .example.test', false],
  ['*.example.test', false],
  ['API.example.test:8443', false],
  ['*', false],
])('with NO_PROXY=%s, the use of the proxy is %s', (NO_PROXY, isUsed) => {
  const shell = { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY };
  expect(proxyFor('https://api.example.test:8443/v1', shell)).toBe(
    isUsed ? 'http://proxy.test:3128' : undefined,
  );
  expect(proxyFor('http://api.example.test/v1', shell)).toBeUndefined();
});
