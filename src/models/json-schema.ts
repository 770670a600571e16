import * as z from 'zod';
import type { JsonObject } from '../core/json.ts';

/** The JSON Schema of what a Zod schema accepts, in the form that model providers take. */
export function toJsonSchema(schema: z.core.$ZodType): JsonObject {
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      // Another copy of Zod may keep its descriptions in a registry of its own.
      const { description } = zodSchema as { description?: string };
      if (description) jsonSchema.description ??= description;
    },
  });
  // A schema with an `id` is a reference to its definition, and providers want an object at the top.
  const { $ref, ...rest } = jsonSchema;
  const definition = rest.$defs?.[$ref?.replace('#/$defs/', '') ?? ''];
  return (definition ? { ...definition, ...rest } : jsonSchema) as JsonObject;
}
