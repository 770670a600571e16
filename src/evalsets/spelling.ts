// Other tools write their keys in snake_case or camelCase, with nulls, and with notes of their own.
import * as z from 'zod';
import { isRecord } from '../core/json.ts';

export function snakeCase(key: string): string {
  return key.replace(/(?<=[a-z0-9])(?=[A-Z])|[- ]/g, '_').toLowerCase();
}

/** The keys of one object in snake_case, without those that are null. What is inside them is left alone. */
export function tidyKeys(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(entries.map(([key, inner]) => [snakeCase(key), inner]));
}

/** An object that takes no other keys, in either spelling. */
export function tidyObject<S extends z.ZodRawShape>(shape: S): z.ZodType<z.output<z.ZodObject<S>>> {
  return z.preprocess(tidyKeys, z.strictObject(shape)) as z.ZodType<z.output<z.ZodObject<S>>>;
}
