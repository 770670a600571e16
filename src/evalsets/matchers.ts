import type { KeyPath } from '../core/documents.ts';
import { isRecord } from '../core/json.ts';
import { didYouMean } from '../core/text.ts';
import { regexFault } from './fields.ts';

const isBound = (bound: unknown): bound is number => typeof bound === 'number';

/** For each matcher, what is wrong with an operand. */
const MATCHERS: Record<string, (operand: unknown) => string | undefined> = {
  $any: (operand) => (operand === true ? undefined : 'expected true'),
  $regex: (operand) => (typeof operand === 'string' ? regexFault(operand) : 'expected a pattern'),
  $contains: (operand) => (operand === '' ? 'is empty, so it cannot fail' : undefined),
  $one_of: (operand) =>
    Array.isArray(operand) && operand.length > 0 ? undefined : 'expected a list of values',
  $range: (operand) => {
    const [min, max] = Array.isArray(operand) && operand.length === 2 ? operand : [];
    return isBound(min) && isBound(max) && min <= max ? undefined : 'expected [min, max]';
  },
};

/** The first malformed or misspelt matcher among a call's arguments. */
export function matcherFault(
  value: unknown,
  path: KeyPath = [],
): { path: KeyPath; reason: string } | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const entries = Object.entries(value);
  const [name, operand] = entries[0] ?? [];
  if (entries.length === 1 && name?.startsWith('$')) {
    const reason = MATCHERS[name]
      ? MATCHERS[name](operand)
      : `unknown matcher. ${didYouMean(name, Object.keys(MATCHERS))}`;
    return reason ? { path: [...path, name], reason } : undefined;
  }
  for (const [key, inner] of entries) {
    const fault = matcherFault(inner, [...path, isRecord(value) ? key : Number(key)]);
    if (fault) return fault;
  }
  return undefined;
}
