import { describe, expect, test } from 'vitest';
import { asking, many, servedModels } from './support/models.ts';
import { retryAtOnce } from './support/no-waits.ts';

describe('retries', () => {
  test('wait as long as the server asks, and say so', async () => {
    const notices = [];
    const times = [];
    const { model } = await servedModels(
      {
        respond: () =>
          times.push(performance.now()) === 1 ? { fault: 'rate_limit', retryAfter: 0.1 } : 'ok',
      },
      { onNotice: (notice) => notices.push(notice) },
    );
    await model.generate(asking('a'));
    expect(times[1] - times[0]).toBeGreaterThan(95);
    expect(notices).toEqual([expect.stringMatching(/Rate limited.*Retrying in 0\.1 s/)]);
  });

  test('do not sit out an hour', async () => {
    const { model, models } = await servedModels({
      respond: () => ({ fault: 'rate_limit', retryAfter: 3600 }),
    });
    await expect(model.generate(asking('a'))).rejects.toThrow('a wait of 3600 s');
    expect(models.stopped()).toBeDefined();
  });

  test('are bounded, and one request that always fails stops no other', async () => {
    const raw = { status: 500, headers: { 'retry-after': '0' }, body: '<html>Oops</html>' };
    const { model, models, server } = await servedModels({
      respond: ({ text }) => (text === 'bad' ? { raw } : 'ok'),
    });
    await expect(model.generate(asking('bad'))).rejects.toThrow(
      '(HTTP 500: Oops). Gave up after 6 attempts.',
    );
    expect([server.stats.received, models.stopped()]).toEqual([6, undefined]);
    expect(await many(model, 2)).toEqual(['ok', 'ok']);
  });

  test('end for a whole run when the endpoint is down', async () => {
    retryAtOnce();
    const { model, models, server } = await servedModels({}, { maxRetries: 1 });
    await server.close();
    expect(new Set(await many(model, 1000))).toEqual(new Set(['MODEL_UNREACHABLE']));
    expect(models.stopped()?.message).toContain('ECONNREFUSED');
    expect(models.usage().requests).toBeLessThan(20);
  });

  test.each(['gemini-3.8-flash', 'anthropic:claude-haiku-4-5', 'openai:local'])(
    '%s times out',
    async (id) => {
      const { model } = await servedModels(
        { respond: () => ({ fault: 'hang' }) },
        { model: id, requestTimeoutMs: 50, maxRetries: 0 },
      );
      await expect(model.generate(asking('a'))).rejects.toMatchObject({
        code: 'MODEL_TIMEOUT',
        incomplete: true,
      });
    },
  );
});

describe('concurrency', () => {
  test('rises by itself, but not past a chosen number', async () => {
    const { open, server } = await servedModels({ latencyMs: 40 }, { cache: false });
    await many(open({ concurrency: 5 }).get(), 15);
    expect(server.stats.mostInFlight).toBe(5);
    await many(open().get(), 80);
    expect(server.stats.mostInFlight).toBeGreaterThan(8);
  });

  test('rpm spaces requests out', async () => {
    const { model } = await servedModels({}, { rpm: 1200 });
    const start = performance.now();
    await many(model, 5);
    expect(performance.now() - start).toBeGreaterThan(195);
  });
});

describe('budget', () => {
  test('the request cap holds with many in flight, and cached replies are still served', async () => {
    const { model, models, server } = await servedModels(
      { latencyMs: 10 },
      { maxRequests: 7, concurrency: 32 },
    );
    expect((await many(model, 50)).filter((result) => result === 'ok')).toHaveLength(7);
    expect([server.stats.received, models.stopped()?.code]).toEqual([7, 'BUDGET_REACHED']);
    expect(await many(model, 1)).toEqual(['ok']);
  });

  test.each([
    [{ input: 10, output: 1500 }, 0.1],
    [{ input: 10, output: 20_000 }, 0.5],
    [{ input: 100_000, output: 10 }, 1],
  ])('the cost cap holds with many in flight, at %o', async (usage, maxCost) => {
    const { model, models } = await servedModels(
      { latencyMs: 5, respond: () => ({ text: 'ok', usage }) },
      { maxCost, concurrency: 32 },
    );
    expect(new Set(await many(model, 50))).toEqual(new Set(['ok', 'BUDGET_REACHED']));
    expect(models.usage().cost_usd).toBeLessThanOrEqual(maxCost);
    expect(models.usage().cost_usd).toBeGreaterThan(maxCost * 0.8);
  });

  test('the default cap cuts no long reply short', async () => {
    const { model, models } = await servedModels({
      respond: () => ({ text: 'long', usage: { input: 1, output: 20_000 } }),
    });
    const reply = await model.generate(asking('a'));
    expect(reply).toMatchObject({ message: { text: 'long' }, usage: models.usage() });
    await expect(model.generate(asking('a', { maxTokens: 100 }))).rejects.toMatchObject({
      code: 'MODEL_CUT_OFF',
    });
  });

  test('an unknown price is null, and cannot be capped', async () => {
    const { model, models, open } = await servedModels({}, { model: 'openai:local', cache: false });
    expect((await model.generate(asking('a'))).usage.cost_usd).toBeNull();
    expect(await models.estimateCost(1, 1)).toBeNull();
    expect(await many(open({ maxCost: 1 }).get(), 1)).toEqual(['PRICE_UNKNOWN']);
  });

  test('the config sets prices and caps; agents at work have none', async () => {
    const config = { max_cost: 2, prices: { 'gemini-3.8-flash': { input: 1, output: 2 } } };
    const { models, open } = await servedModels({}, {}, { 'edd.config.json': config });
    expect(await models.estimateCost(1e6, 1e6)).toBe(9);
    expect(await models.estimateCost(1e6, 1e6, 'google-vertex:gemini-3.8-flash')).toBe(3);
    expect(models.caps).toEqual({
      maxCost: { value: 2, isDefault: false },
      maxRequests: { value: 5000, isDefault: true },
    });
    expect(open({ purpose: 'work' }).caps).toMatchObject({
      maxCost: { value: Infinity },
      maxRequests: { value: Infinity },
    });
  });
});
