import type { Dialect } from '../source.ts';
import { edd } from './edd.ts';

export const DIALECTS: readonly Dialect[] = [edd];

export function dialectOf(value: unknown): Dialect | undefined {
  return DIALECTS.find((dialect) => dialect.matches(value));
}
