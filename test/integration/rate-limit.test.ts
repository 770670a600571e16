// On the real clock. src/models/pace.test.ts has many more limits, on a simulated one.
import { expect, test } from 'vitest';
import { many, servedModels } from '../support/models.ts';

test('a rate limit loses no request', async () => {
  const { model, server } = await servedModels({ rateLimit: { requests: 20, perMs: 500 } });
  expect(new Set(await many(model, 30))).toEqual(new Set(['ok']));
  expect(server.stats.received).toBe(30 + server.stats.rateLimited);
});
