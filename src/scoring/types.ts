import type { JsonObject } from '../core/json.ts';

export type RougeVariant = 'rouge1' | 'rouge2' | 'rougeL';

/** The same list; a subsequence; a sub-multiset. In every mode, expecting no calls means that none may be made. */
export type TrajectoryMatch = 'exact' | 'in_order' | 'any_order';

export interface ExpectedCall {
  name: string;
  /**
   * Left out, any arguments match. In place of a value may stand a matcher: `{"$any": true}`,
   * `{"$regex": "..."}`, `{"$contains": "..."}`, `{"$one_of": [...]}` or `{"$range": [min, max]}`.
   */
  args?: JsonObject;
}

/** A 95% confidence interval. */
export type Interval = [low: number, high: number];
