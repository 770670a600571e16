import { isRecord } from '../../core/json.ts';
import type { Dialect } from '../source.ts';
import { adk } from './adk.ts';
import { adkLegacy } from './adk-legacy.ts';
import { edd } from './edd.ts';
import { isPlainlyOwn } from './edd-marks.ts';
import { contract, evals, triggers } from './lists.ts';

export const DIALECTS: readonly Dialect[] = [edd, adk, adkLegacy, evals, triggers, contract];

/** Other tools use the keys `cases` and `eval_cases` too, so a dialect known by one of them is tried last. */
const BY_PRECEDENCE = [adkLegacy, contract, evals, triggers, adk, edd];

export function dialectOf(value: unknown): Dialect | undefined {
  if (!isRecord(value) && !Array.isArray(value)) return undefined;
  return isPlainlyOwn(value) ? edd : BY_PRECEDENCE.find((dialect) => dialect.matches(value));
}
