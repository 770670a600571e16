import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { type Message, userMessage } from '../src/models/model.ts';
import { generateObject } from '../src/models/structured.ts';
import { REPLY_FAULTS } from './support/model-server/types.ts';
import { asking, servedModels } from './support/models.ts';
import { retryAtOnce } from './support/no-waits.ts';

const GEMINI = 'gemini-4-hydrogen';
const VERTEX = 'google-vertex:gemini-3.8-flash';
const ANTHROPIC = 'anthropic:claude-sonnet-5-5';
const OPENAI = 'openai:gpt-5';

const tool = (name: string) => ({
  name,
  description: `The ${name} tool.`,
  parameters: { type: 'object', properties: { text: { type: 'string' } } },
});

describe.each([
  [GEMINI, 'gemini'],
  [VERTEX, 'vertex'],
  [ANTHROPIC, 'anthropic'],
  [OPENAI, 'openai'],
  ['openai:gpt-5.6-terra', 'openai'],
])('%s', (id, provider) => {
  const served = (respond?, options = {}) => servedModels({ respond }, { model: id, ...options });

  test('answers without its thoughts, and reports who answered and the cost', async () => {
    const usage = { input: 1000, output: 100 };
    const { model, server } = await served(() => ({
      text: 'こんにちは',
      thought: 'Hm.',
      usage,
      modelVersion: 'v2',
    }));
    const reply = await model.generate(asking('Hi', { system: 'Be brief.' }));
    expect(reply).toMatchObject({
      message: { text: 'こんにちは', calls: [] },
      modelVersion: 'v2',
      usage: { requests: 1, input_tokens: 1000, output_tokens: 100 },
    });
    expect(server.requests[0].temperature).toBeUndefined();
    expect(reply.usage.cost_usd).toBeGreaterThan(0);
    expect(server.requests).toMatchObject([{ provider, system: 'Be brief.', text: 'Hi' }]);
  });

  test('sends settings and images', async () => {
    const { model, server } = await served();
    const parts = [{ text: 'Look' }, { mimeType: 'image/png', data: 'aW1hZ2U=' }];
    const settings = {
      maxTokens: 99,
      ...(id !== ANTHROPIC && { temperature: provider === 'openai' ? 1 : 0 }),
    };
    await model.generate({ messages: [{ role: 'user', parts }], ...settings });
    expect(server.requests[0]).toMatchObject(settings);
    expect(JSON.stringify(server.requests[0].body)).toContain('aW1hZ2U=');
  });

  test('makes parallel calls to tools of any name, and takes their results', async () => {
    const names = ['url-slug', '3d.print', '要約', '翻訳', 'x'.repeat(200)];
    const { model, server } = await served(({ tools, toolResults }) =>
      toolResults[0] ? 'Done.' : { calls: tools.map(({ name }) => ({ name, args: { text: 'a' } })) },
    );
    const request = asking('Go', { tools: names.map(tool) });
    const { message } = await model.generate(request);
    expect(message.calls).toMatchObject(names.map((name) => ({ name, args: { text: 'a' } })));
    expect(server.requests[0].tools[0]).toEqual(tool('url-slug'));

    const results = message.calls.map((call, at) => ({ call, text: `r${at}`, ok: at > 0 }));
    const messages: Message[] = [...request.messages, message, { role: 'tool', results }];
    expect((await model.generate({ ...request, messages })).message.text).toBe('Done.');
    expect(server.requests[1].toolResults).toMatchObject(results.map(({ text, ok }) => ({ text, ok })));

    messages[2] = { role: 'tool', results: results.slice(1) };
    await expect(model.generate({ ...request, messages })).rejects.toMatchObject({ code: 'MODEL_REJECTED' });
  });

  test('takes a history that another model made', async () => {
    const call = { name: 'slugify', args: {} };
    const messages: Message[] = [
      userMessage('Go'),
      { role: 'assistant', text: '', calls: [call] },
      { role: 'tool', results: [{ call, text: 'a-b', ok: true }] },
    ];
    const { model } = await served();
    expect((await model.generate({ messages, tools: [tool('slugify')] })).message.text).toBe('a-b');
  });

  test('gives structured output', async () => {
    const { model } = await served();
    const schema = z.object({ score: z.int().min(1), tags: z.array(z.string()) });
    expect(await generateObject(model, asking('Rate'), schema)).toEqual({ score: 1, tags: ['sample'] });
  });

  test('takes no blocked, cut-off or malformed reply for an answer, and still counts its tokens', async () => {
    const { model, models } = await served(({ text }) => ({ fault: text, usage: { input: 10, output: 1 } }));
    for (const fault of REPLY_FAULTS) {
      const code = fault === 'max_tokens' ? 'MODEL_CUT_OFF' : 'MODEL_NO_ANSWER';
      await expect(model.generate(asking(fault))).rejects.toMatchObject({ code, incomplete: true });
    }
    expect(models.usage()).toMatchObject({
      requests: REPLY_FAULTS.length,
      input_tokens: 10 * REPLY_FAULTS.length,
    });
    expect(models.stopped()).toBeUndefined();
  });

  test('retries each passing fault', async () => {
    retryAtOnce();
    const faults = ['rate_limit', 'server_error', 'overloaded', 'reset', 'garbled'];
    const failed = new Set();
    const { model, models } = await served(({ text }) =>
      failed.has(text) ? text : failed.add(text) && { fault: text, retryAfter: 0 },
    );
    const replies = await Promise.all(faults.map((fault) => model.generate(asking(fault))));
    expect(replies.map(({ message }) => message.text)).toEqual(faults);
    expect(models.usage().requests).toBe(10);
  });

  test.each([
    ['bad_key', 'BAD_API_KEY'],
    ['unknown_model', 'MODEL_UNKNOWN'],
    ['daily_quota', 'MODEL_QUOTA'],
  ])('stops every request after %s', async (fault, code) => {
    const { model, models, server } = await served(() => ({ fault }), { concurrency: 2 });
    const errors = await Promise.all(
      Array.from({ length: 50 }, (_, n) => model.generate(asking(`${n}`)).catch((error) => error)),
    );
    expect(models.stopped()).toMatchObject({ code, incomplete: true });
    expect(new Set(errors)).toEqual(new Set([models.stopped()]));
    expect(server.stats.received).toBeLessThanOrEqual(2);
  });

  test("rejects with the signal's reason", async () => {
    const controller = new AbortController();
    const { model } = await served(() => {
      controller.abort('enough');
      return { fault: 'hang' };
    });
    await expect(model.generate(asking('Hi'), { signal: controller.signal })).rejects.toBe('enough');
  });
});

describe("the providers' own tools", () => {
  const sources = [{ title: 'A page', url: 'https://example.com/a' }];

  test.each([GEMINI, VERTEX, ANTHROPIC])('%s searches and runs code, beside functions', async (id) => {
    const { model, server } = await servedModels(
      { respond: () => ({ text: 'Found.', sources }) },
      { model: id },
    );
    const providerTools = [{ type: 'web_search' }, { type: 'code_execution' }] as const;
    const reply = await model.generate(asking('Look', { providerTools, tools: [tool('a')] }));
    expect(reply).toMatchObject({ message: { text: 'Found.', calls: [] }, sources });
    expect(server.requests[0].providerTools).toEqual(['web_search', 'code_execution']);
  });

  test('a paused turn is resumed, a bounded number of times', async () => {
    const { model, server } = await servedModels(
      {
        respond: ({ index, text }) =>
          index < 2 || text === 'Forever' ? { text: 'Wait. ', sources, pause: true } : 'Done.',
      },
      { model: ANTHROPIC },
    );
    const providerTools = [{ type: 'web_search', maxUses: 2 }] as const;
    const reply = await model.generate(asking('Look', { providerTools }));
    expect(reply).toMatchObject({ message: { text: 'Wait. Wait. Done.' }, sources, usage: { requests: 3 } });
    expect(server.requests[2].body).toMatchObject({
      tools: [{ max_uses: 2 }],
      messages: [{}, { content: { length: 6 } }],
    });
    await expect(model.generate(asking('Forever', { providerTools }))).rejects.toThrow('after 8 pauses');
  });

  test.each([
    [GEMINI, { providerTools: [{ type: 'web_search', maxUses: 2 }] }, 'max_uses'],
    [GEMINI, { tools: Array.from({ length: 513 }, (_, n) => tool(`t${n}`)) }, '513 tools'],
    [ANTHROPIC, { temperature: 1 }, 'temperature'],
    [OPENAI, { providerTools: [{ type: 'code_execution' }] }, 'code_execution'],
  ])('%s refuses by name what it cannot honour', async (id, settings, named) => {
    const { model, models, server } = await servedModels({}, { model: id });
    await expect(model.generate(asking('Hi', settings))).rejects.toThrow(named);
    expect([server.stats.received, models.usage().requests]).toEqual([0, 0]);
  });

  test('Anthropic is told in words of a schema that it cannot enforce', async () => {
    const { model, server } = await servedModels(
      { respond: () => ({ json: { a: 1 } }) },
      { model: ANTHROPIC },
    );
    expect(await generateObject(model, asking('Count'), z.record(z.string(), z.number()))).toEqual({ a: 1 });
    expect(server.requests[0].system).toContain('"additionalProperties":{"type":"number"}');
  });
});
