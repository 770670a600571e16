// Small schemas that several dialects share.
import * as z from 'zod';
import { messageOf } from '../core/errors.ts';
import { isRecord, type JsonObject } from '../core/json.ts';

export const Text = z.string().regex(/\S/, 'cannot be empty');

export const Id = z.union([Text, z.number()]);

/** The user's own data. It is handed on as it is, neither copied nor looked into. */
export const Data = z
  .unknown()
  .refine(isRecord, 'expected an object')
  .meta({ type: 'object' }) as unknown as z.ZodType<JsonObject, JsonObject>;

export const Threshold = z
  .number()
  .gt(0, 'must be above 0, or nothing could fail')
  .max(1, 'must be a share: 1 at most, as in 0.9');

export function listOf<T>(value: T | T[] | null | undefined): T[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** Why `pattern` is of no use as a check, if it is not. */
export function regexFault(pattern: string, flags = ''): string | undefined {
  try {
    const regex = new RegExp(pattern, flags);
    const matchesAnything = ['', 'a', '\n 0\n', '\u{10FFFF}'].every((text) => text.search(regex) >= 0);
    return matchesAnything && !/[$]|\(\?<?!/.test(pattern)
      ? 'matches any text, so it cannot fail'
      : undefined;
  } catch (error) {
    return messageOf(error);
  }
}
