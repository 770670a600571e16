import type { KeyPath } from '../core/documents.ts';
import { isRecord, type Json } from '../core/json.ts';
import { truncate } from '../core/text.ts';
import { formatPath } from '../core/validate.ts';
import { matchesPattern } from './patterns.ts';

/** `subset` allows further keys in objects, at any depth. `matchers` reads `{"$regex": ...}` and its kin. */
export type Comparison = 'equal' | 'subset' | 'matchers';

/** A side that lacks the key is undefined. */
export interface Difference {
  path: KeyPath;
  expected?: Json;
  actual?: Json;
}

/** Whether `actual` satisfies a matcher; undefined when `expected` is not one. */
function applyMatcher(expected: Record<string, Json>, actual: Json): boolean | undefined {
  if (Object.keys(expected).length !== 1) return undefined;
  const { $any, $regex, $contains, $one_of, $range } = expected;
  if ($any === true) return true;
  if (typeof $regex === 'string') return typeof actual === 'string' && matchesPattern(actual, $regex);
  if (typeof $contains === 'string') {
    return (typeof actual === 'string' || Array.isArray(actual)) && actual.includes($contains);
  }
  if (Array.isArray($one_of)) return $one_of.some((option) => !findDifference(option, actual, 'matchers'));
  if (Array.isArray($range)) {
    return typeof actual === 'number' && actual >= Number($range[0]) && actual <= Number($range[1]);
  }
  return undefined;
}

function member(container: Json, key: string | number): Json | undefined {
  return Object.hasOwn(container as object, key) ? (container as Record<string, Json>)[key] : undefined;
}

/** The keys to compare two containers by, or undefined when they cannot be compared key by key. */
function keysToCompare(expected: Json, actual: Json, mode: Comparison): (string | number)[] | undefined {
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && actual.length === expected.length ? [...expected.keys()] : undefined;
  }
  if (!isRecord(expected) || !isRecord(actual)) return undefined;
  return Object.keys(mode === 'subset' ? expected : { ...expected, ...actual });
}

/** The first place where `actual` is not as `expected`. Arrays match item by item. */
export function findDifference(
  expected: Json | undefined,
  actual: Json | undefined,
  mode: Comparison,
): Difference | undefined {
  if (expected === actual) return undefined;
  const here = { path: [], expected, actual };
  if (expected === undefined || actual === undefined) return here;
  const matched = mode === 'matchers' && isRecord(expected) ? applyMatcher(expected, actual) : undefined;
  if (matched !== undefined) return matched ? undefined : here;
  const keys = keysToCompare(expected, actual, mode);
  if (!keys) return here;
  for (const key of keys) {
    const inner = findDifference(member(expected, key), member(actual, key), mode);
    if (inner) return { ...inner, path: [key, ...inner.path] };
  }
  return undefined;
}

/** A value short enough to stand in a sentence. */
export function brief(value: Json): string {
  return truncate(JSON.stringify(typeof value === 'string' ? value.slice(0, 120) : value), 120);
}

/** Such as `items[0].price is 3, expected 4`. `whole` names the value itself. */
export function describeDifference({ path, expected, actual }: Difference, whole: string): string {
  const place = formatPath(path) || whole;
  const wanted = expected === undefined ? 'no such key' : brief(expected);
  return `${place} is ${actual === undefined ? 'missing' : brief(actual)}, expected ${wanted}`;
}
