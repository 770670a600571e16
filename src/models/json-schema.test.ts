import { expect, test } from 'vitest';
import * as z from 'zod';
import { requireLazily } from '../core/package.ts';
import { toJsonSchema } from './json-schema.ts';

test.each([
  ['this', z],
  ['another', requireLazily('zod')],
])('describes what a schema of %s copy of Zod accepts', (_, zod) => {
  const schema = zod.object({
    count: zod.int().min(1).describe('How many'),
    unit: zod.string().default('cm'),
  });
  expect(toJsonSchema(schema)).toEqual({
    type: 'object',
    properties: {
      count: { type: 'integer', minimum: 1, description: 'How many' },
      unit: { type: 'string', default: 'cm' },
    },
    required: ['count'],
  });
});
