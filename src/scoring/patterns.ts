// Users' regular expressions run on edd's own thread, against text that a model wrote.
import { type Context, createContext, Script } from 'node:vm';
import { memoize } from '../core/collections.ts';
import { codeOf, EddError } from '../core/errors.ts';
import { truncate } from '../core/text.ts';

const LIMIT_MS = 1000;
/** A pattern that has run out of time once is given less, so that it cannot stall each case in turn. */
const REPEAT_LIMIT_MS = 50;
/** Few enough steps that timing them would cost more than it could save. */
const HARMLESS_STEPS = 1e8;

const overran = new Set<string>();
let timer: { context: Context; script: Script } | undefined;

/** Runs `work`, which applies the pattern or schema `source`, and stops it if it takes too long. */
export function withTimeLimit<T>(source: string, work: () => T): T {
  timer ??= { context: createContext(), script: new Script('work()') };
  timer.context.work = work;
  try {
    return timer.script.runInContext(timer.context, {
      timeout: overran.has(source) ? REPEAT_LIMIT_MS : LIMIT_MS,
    });
  } catch (cause) {
    if (codeOf(cause) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw cause;
    overran.add(source);
    throw new EddError('PATTERN_TOO_SLOW', `Matching ${truncate(source, 120)} took too long.`, {
      hint: 'Anchor the pattern, and avoid a repeat inside a repeat, such as (a+)+.',
      incomplete: true,
    });
  }
}

/**
 * With no repeated group and no back-reference, a match tries each start and each choice at most once
 * for each position, so its steps are bounded by the text's length to this power.
 */
const worstDegree = memoize((pattern: string): number =>
  /\)[*+{]|\\[1-9k]/.test(pattern) ? Infinity : pattern.split(/[*+?{|]/).length,
);

export function matchesPattern(text: string, pattern: string, flags = ''): boolean {
  const regex = new RegExp(pattern, flags);
  const isHarmless = pattern.length * (text.length + 2) ** worstDegree(pattern) < HARMLESS_STEPS;
  return isHarmless ? regex.test(text) : withTimeLimit(String(regex), () => regex.test(text));
}
