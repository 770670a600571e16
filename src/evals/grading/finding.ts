import { truncate } from '../../core/text.ts';
import type { CheckResult } from '../results.ts';

/** A check's result, before it is given its name. */
export type Finding = Omit<CheckResult, 'name'>;

/** How much of `expected` and `actual` is kept. The whole output is in the case's result. */
const SHOWN_CHARACTERS = 4000;
const LEAD_CHARACTERS = 200;

export function held(detail: string): Finding {
  return { passed: true, score: 1, detail };
}

/** Long texts are cut to the part where they begin to differ. */
export function failed(detail: string, expected?: string, actual?: string): Finding {
  if (expected === undefined || actual === undefined) return { passed: false, score: 0, detail };
  const isLong = Math.max(expected.length, actual.length) > SHOWN_CHARACTERS;
  const from = isLong ? commonPrefix(expected, actual) - LEAD_CHARACTERS : 0;
  const excerpt = (text: string): string =>
    truncate(from > 0 ? `…${text.slice(from).replace(/^[\uDC00-\uDFFF]/, '')}` : text, SHOWN_CHARACTERS);
  return { passed: false, score: 0, detail, expected: excerpt(expected), actual: excerpt(actual) };
}

export function commonPrefix(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}

/** A score beside its threshold, with as many digits as it takes to show a miss as one. */
export function describeScore(score: number, threshold: number): string {
  const rounded = Number(score.toFixed(3));
  if (score >= threshold) return `${rounded} reaches ${threshold}.`;
  return `${rounded < threshold ? rounded : score} is below ${threshold}.`;
}
