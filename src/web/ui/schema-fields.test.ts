import { expect, test } from 'vitest';
import * as z from 'zod';
import { argumentsOf, schemaFields } from './schema-fields.ts';

const Input = z.object({
  zip: z.string(),
  note: z.string().nullish(),
  count: z.int().default(3),
  loud: z.boolean().optional(),
  size: z.enum(['s', 'm']).nullable(),
  tags: z.array(z.string()).optional(),
});
const fields = schemaFields(z.toJSONSchema(Input, { io: 'input' }));
const typed = (form) => argumentsOf(fields, (name) => form[name] ?? '');

test('each type gets its control', () => {
  expect(fields.map(({ control }) => control)).toEqual([
    'text',
    'text',
    'number',
    'choice',
    'choice',
    'json',
  ]);
  expect(fields.filter(({ required }) => required).map(({ name }) => name)).toEqual(['zip', 'size']);
});

test('text stays text, false and zero are given, and empty fields leave their defaults', () => {
  const form = { zip: '01234', count: '0', loud: 'false', size: '"m"', tags: '["a"]' };
  expect(typed(form)).toEqual({ zip: '01234', count: 0, loud: false, size: 'm', tags: ['a'] });
  expect(typed({})).toEqual({ zip: '' });
  expect(() => typed({ tags: 'a, b' })).toThrow(/^tags is not JSON/);
});
