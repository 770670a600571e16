// Other tools write their keys in snake_case or camelCase, with nulls, and with notes of their own.
import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import type { Document } from '../core/documents.ts';
import { isRecord } from '../core/json.ts';

const COMMENT_KEY = /^(_|\/\/|\$comment$)/;
const CLAIM_KEY =
  /(^|_)(expect(ed|s|ations?)?|assert(s|ions?)?|must|should|forbid(den)?|prohibited|checks?|checklist|graders?|rubrics?|criteria|contains|anti_patterns)(_|$)/;

export function snakeCase(key: string): string {
  return /[A-Z -]/.test(key) ? key.replace(/(?<=[a-z0-9])(?=[A-Z])|[- ]/g, '_').toLowerCase() : key;
}

/** One object's keys in snake_case, without comments. What is inside them is left alone. */
export function snakeKeys(value: unknown): Record<string, unknown> {
  const tidy: Record<string, unknown> = {};
  if (!isRecord(value)) return tidy;
  for (const key of Object.keys(value)) {
    if (COMMENT_KEY.test(key)) continue;
    const name = snakeCase(key);
    // A second spelling of one key keeps its own, so that it is refused as a misspelling and not lost.
    tidy[name !== key && (name in value || name in tidy) ? key : name] = value[key];
  }
  return tidy;
}

function tidyKeys(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const tidy = snakeKeys(value);
  for (const key in tidy) if (tidy[key] === null) tidy[key] = undefined;
  return tidy;
}

/** The known key that `key` is a slip for. Stricter than `nearest`, since here a stranger is let pass. */
export function slipFor(key: string, known: readonly string[]): string | undefined {
  const name = snakeCase(key);
  const letters = (word: string): string => [...word].sort().join('');
  return known.find((other) => {
    if (other.length < 5 || Math.abs(other.length - name.length) > 2) return false;
    const apart = distance(name, other);
    return apart <= 1 || (apart === 2 && (other.length >= 10 || letters(name) === letters(other)));
  });
}

/** Whether a key that edd does not know reads as something that must hold. */
export function isClaim(key: string, value: unknown): boolean {
  const isEmpty = value === undefined || value === null || value === '';
  return !isEmpty && CLAIM_KEY.test(key) && (typeof value !== 'object' || Object.keys(value).length > 0);
}

/** An object that takes no other keys. */
export function tidyObject<S extends z.ZodRawShape>(shape: S): z.ZodType<z.output<z.ZodObject<S>>> {
  return z.preprocess(tidyKeys, z.strictObject(shape)) as z.ZodType<z.output<z.ZodObject<S>>>;
}

/** An object that may carry other keys, though no misspelt ones. Those that make a claim are listed in `claims`. */
export function openObject<S extends z.ZodRawShape>(
  shape: S,
): z.ZodType<z.output<z.ZodObject<S>> & { claims: string[] }> {
  const known = Object.keys(shape);
  const sortKeys = (value: unknown, context: z.core.$RefinementCtx): unknown => {
    const tidy = tidyKeys(value);
    if (!isRecord(tidy)) return tidy;
    const strangers = Object.keys(tidy).filter(
      (key) => tidy[key] !== undefined && !Object.hasOwn(shape, key),
    );
    for (const key of strangers) {
      const meant = slipFor(key, known);
      if (meant)
        context.addIssue({ code: 'custom', path: [key], message: `unknown key. Did you mean "${meant}"?` });
    }
    tidy.claims = strangers.filter((key) => isClaim(key, tidy[key]));
    return tidy;
  };
  return z.preprocess(sortKeys, z.object({ ...shape, claims: z.array(z.string()) })) as never;
}

/** Finds lines by snake_case paths, however the file spells its keys. */
export function inAnySpelling(document: Document): Document {
  const lineOf: Document['lineOf'] = (path) => {
    let value = document.value;
    const written = path.map((step) => {
      const keys = isRecord(value) && !(step in value) ? Object.keys(value) : [];
      const key = keys.find((candidate) => snakeCase(candidate) === step) ?? step;
      value = (value as Record<PropertyKey, unknown> | null | undefined)?.[key];
      return key;
    });
    return document.lineOf(written);
  };
  return { ...document, lineOf };
}
